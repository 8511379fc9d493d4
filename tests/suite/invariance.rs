//! A change that preserves a program's meaning changes nothing else in its translation or its findings.

mod scenarios;

use fastrand::Rng;
use hipify_rs::{Options, translate};

use self::scenarios::{SCENARIOS, Scenario};

const SEED_COUNT: u64 = 48;
const INCLUDES: &str = "#include <cuda.h>\n#include <cooperative_groups.h>\n#include <cub/cub.cuh>\n";
/// Ends each line that a transformation adds. Those lines are not compared.
const ADDED_LINE_MARKER: &str = "/* added */";
/// The local variable that [`rename_local`] renames.
const LOCAL_NAME: &str = "local_value";

/// The CUDA and HIP spellings of the types that get an alias.
const ALIASED_TYPES: [(&str, &str); 5] = [
    ("CUdeviceptr", "hipDeviceptr_t"),
    ("cudaDeviceProp", "hipDeviceProp_t"),
    ("float4", "float4"),
    ("double", "double"),
    ("void*", "void*"),
];
const ALIASED_NAMESPACES: [(&str, &str); 2] = [("cub", "hipcub"), ("cooperative_groups", "cooperative_groups")];

/// Every line of a declaration or function ends in a comment with a unique number.
#[derive(Clone, Default)]
struct Program {
    /// Aliases and macros.
    added_lines: Vec<String>,
    declarations: Vec<String>,
    functions: Vec<String>,
    /// Each name that a transformation introduces, with the text that it stands for in the translation.
    expansions: Vec<(String, String)>,
    /// The replacement for [`LOCAL_NAME`].
    local_name: Option<&'static str>,
}

impl Program {
    fn from_scenarios(scenarios: &[&Scenario]) -> Self {
        let mut line_numbers = 0..;
        let mut number_lines = |item: &&str| -> String {
            item.lines().map(|line| format!("{} // {}\n", line.trim(), line_numbers.next().unwrap())).collect()
        };
        let declarations = scenarios.iter().flat_map(|scenario| scenario.declarations).map(&mut number_lines).collect();
        let functions = scenarios.iter().flat_map(|scenario| scenario.functions).map(number_lines).collect();
        Self { declarations, functions, ..Self::default() }
    }

    fn replace_text(&mut self, from: &str, to: &str) {
        for item in self.declarations.iter_mut().chain(&mut self.functions) {
            *item = item.replace(from, to);
        }
    }

    /// Replaces `cuda_text` with `name`, which `definition` defines, and which is `hip_text` after translation.
    fn introduce_name(&mut self, name: &str, definition: &str, cuda_text: &str, hip_text: &str) {
        self.added_lines.push(format!("{definition} {ADDED_LINE_MARKER}\n"));
        self.replace_text(cuda_text, name);
        self.expansions.push((name.into(), hip_text.into()));
    }

    fn render_source(&self) -> String {
        [INCLUDES.into(), self.added_lines.concat(), self.declarations.concat(), self.functions.concat()].concat()
    }

    /// Returns the translation's lines, with introduced names expanded, and one line for each finding.
    fn translate_to_lines(&self) -> Vec<String> {
        let source = self.render_source();
        let outcome = translate(source.as_bytes(), &Options::default()).unwrap();
        let mut text = String::from_utf8(outcome.text.unwrap()).unwrap();
        for (name, expansion) in &self.expansions {
            text = text.replace(name, expansion);
        }
        let mut lines: Vec<String> =
            text.lines().filter(|line| !line.ends_with(ADDED_LINE_MARKER)).map(String::from).collect();
        for finding in outcome.findings {
            let line_marker = source[finding.span.start..].lines().next().unwrap().rsplit("//").next().unwrap();
            lines.push(format!("{:?} {} on line{line_marker}", finding.severity, finding.code.description().code));
        }
        lines
    }
}

fn reorder_declarations(program: &mut Program, random: &mut Rng) {
    random.shuffle(&mut program.declarations);
    random.shuffle(&mut program.functions);
}

fn add_aliases(program: &mut Program, random: &mut Rng) {
    for (index, (cuda_type, hip_type)) in ALIASED_TYPES.into_iter().enumerate() {
        let name = format!("TypeAlias{index}");
        let definition =
            if random.bool() { format!("typedef {cuda_type} {name};") } else { format!("using {name} = {cuda_type};") };
        program.introduce_name(&name, &definition, cuda_type, hip_type);
    }
    for (index, (cuda_name, hip_name)) in ALIASED_NAMESPACES.into_iter().enumerate() {
        let definition = format!("namespace namespace_alias{index} = {cuda_name};");
        let prefix = format!("namespace_alias{index}::");
        program.introduce_name(&prefix, &definition, &format!("{cuda_name}::"), &format!("{hip_name}::"));
    }
}

fn wrap_qualifiers_in_macros(program: &mut Program, random: &mut Rng) {
    for (index, qualifier) in ["__device__", "__global__", "__shared__"].into_iter().enumerate() {
        let name = format!("{}{index}", random.choice(["QUALIFIER_MACRO", "qualifier_macro"]).unwrap());
        program.introduce_name(&name, &format!("#define {name} {qualifier}"), qualifier, qualifier);
    }
}

/// Inserts thousands of tokens before one line in each function body.
fn pad_functions(program: &mut Program, random: &mut Rng) {
    for function in &mut program.functions {
        let padding = format!("{{ int padding = 1 + 2; (void)padding; }} {ADDED_LINE_MARKER}\n");
        let padding = padding.repeat(random.usize(1..400));
        let mut lines: Vec<&str> = function.split_inclusive('\n').collect();
        lines.insert(random.usize(1..lines.len()), &padding);
        *function = lines.concat();
    }
}

fn rename_local(program: &mut Program, random: &mut Rng) {
    // A global and a member of the scenarios, and names whose spelling suggests a type or a constant.
    let name = random.choice(["pool", "data", "prop", "dev", "COUNT", "hipValue"]).unwrap();
    program.replace_text(LOCAL_NAME, name);
    program.local_name = Some(name);
}

type Transformation = fn(&mut Program, &mut Rng);

fn assert_invariant_under(transformations: &[Transformation]) {
    let mut failures = Vec::new();
    for seed in 0..SEED_COUNT {
        let mut random = Rng::with_seed(seed);
        let first_index = seed as usize % SCENARIOS.len();
        let scenarios = SCENARIOS.iter().enumerate().filter(|(index, _)| *index == first_index || random.u8(..5) == 0);
        let original = Program::from_scenarios(&Vec::from_iter(scenarios.map(|(_, scenario)| scenario)));
        let mut transformed = original.clone();
        for transform in transformations {
            transform(&mut transformed, &mut random);
        }
        let local_name = transformed.local_name.unwrap_or(LOCAL_NAME);
        let mut expected =
            Vec::from_iter(original.translate_to_lines().iter().map(|line| line.replace(LOCAL_NAME, local_name)));
        let mut actual = transformed.translate_to_lines();
        expected.sort();
        actual.sort();
        if actual != expected {
            let diff = similar::TextDiff::from_lines(expected.join("\n"), actual.join("\n"));
            let diff = diff.unified_diff().context_radius(0).to_string();
            let changed_lines = diff.lines().filter(|line| line.len() > 1 && !line.starts_with("@@")).take(8);
            failures.push(format!("seed {seed}:\n{}", Vec::from_iter(changed_lines).join("\n")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_scenario_triggers_its_rule() {
    for scenario in SCENARIOS {
        let lines = Program::from_scenarios(&[scenario]).translate_to_lines();
        for fragment in scenario.expected_fragments {
            assert!(lines.iter().any(|line| line.contains(fragment)), "no line contains `{fragment}`");
        }
    }
}

#[test]
fn reordering_declarations_changes_nothing_else() {
    assert_invariant_under(&[reorder_declarations]);
}

#[test]
fn adding_an_alias_changes_nothing_else() {
    assert_invariant_under(&[add_aliases]);
}

#[test]
fn wrapping_a_qualifier_in_a_macro_changes_nothing_else() {
    assert_invariant_under(&[wrap_qualifiers_in_macros]);
}

#[test]
fn padding_a_function_changes_nothing_else() {
    assert_invariant_under(&[pad_functions]);
}

#[test]
fn renaming_a_local_changes_nothing_else() {
    assert_invariant_under(&[rename_local]);
}

#[test]
fn all_transformations_together_change_nothing_else() {
    assert_invariant_under(&[
        reorder_declarations,
        add_aliases,
        wrap_qualifiers_in_macros,
        pad_functions,
        rename_local,
    ]);
}
