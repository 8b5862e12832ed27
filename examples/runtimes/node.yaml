# Node writes no report, and dies by the original signal.
format: 1
requires: node
defaults:
  command: [node, idle.js]
  ready: "stdout:READY"
  timeout: 120
scenarios:
  - {name: node, crash: [null-write, stack-overflow], expect-killed-by: SIGSEGV}
  - {name: node, crash: int-div, expect-killed-by: SIGFPE}
  - {name: node, crash: undefined-instruction, expect-killed-by: SIGILL}
  - {name: node, crash: truncated-mmap, expect-killed-by: SIGBUS}
