//! A set of files that clears in constant time, since there is one search a fact.

pub struct VisitedSet {
    generations: Vec<usize>,
    generation: usize,
    pub members: Vec<usize>,
}

impl VisitedSet {
    pub fn new(files: usize) -> Self {
        Self { generations: vec![0; files], generation: 1, members: Vec::new() }
    }

    pub fn reset(&mut self, seeds: impl IntoIterator<Item = usize>) -> &mut Self {
        self.generation += 1;
        self.members.clear();
        seeds.into_iter().for_each(|file| self.add(file));
        self
    }

    pub fn has(&self, file: usize) -> bool {
        self.generations[file] == self.generation
    }

    fn add(&mut self, file: usize) {
        if !self.has(file) {
            self.generations[file] = self.generation;
            self.members.push(file);
        }
    }

    /// Adds every file that `edges` lead to and that `accepts`.
    pub fn follow(&mut self, edges: &[Vec<usize>], accepts: impl Fn(&Self, usize) -> bool) -> &mut Self {
        let mut next = 0;
        while let Some(&file) = self.members.get(next) {
            for &other in &edges[file] {
                if !self.has(other) && accepts(self, other) {
                    self.add(other);
                }
            }
            next += 1;
        }
        self
    }

    pub fn follow_all(&mut self, edges: &[Vec<usize>]) -> &mut Self {
        self.follow(edges, |_, _| true)
    }
}
