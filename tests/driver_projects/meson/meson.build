project('program', 'cpp', 'cuda', default_options: ['warning_level=2', 'werror=true'])
executable('program', 'src/main.cpp', 'src/kernel.cu', dependencies: dependency('cuda', version: '>=11'))
