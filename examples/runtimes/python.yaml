# faulthandler prints a traceback, and then the process dies by the original signal.
format: 1
requires: python3
defaults:
  command: [python3, -X, faulthandler, idle.py]
  ready: "stdout:READY"
  timeout: 120
scenarios:
  - name: python
    crash: [null-write, stack-overflow]
    expect-killed-by: SIGSEGV
    expect-stderr: ["Fatal Python error: Segmentation fault", 'idle\.py", line 4']
  - name: python
    crash: int-div
    expect-killed-by: SIGFPE
    expect-stderr: ["Fatal Python error: Floating.point exception", 'idle\.py", line 4']
  - name: python
    crash: undefined-instruction
    expect-killed-by: SIGILL
    expect-stderr: ["Fatal Python error: Illegal instruction", 'idle\.py", line 4']
  - name: python
    crash: truncated-mmap
    expect-killed-by: SIGBUS
    expect-stderr: ["Fatal Python error: Bus error", 'idle\.py", line 4']
