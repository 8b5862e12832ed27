# Each case builds the static program in its scratch folder, and then becomes it.
format: 1
requires: go
env:
  CGO_ENABLED: 0
defaults:
  command: [sh, -c, 'go build -o idle "$CRASHTEST_ORIGIN/idle.go" && exec ./idle']
  scratch: true
  ready: "stdout:READY"
  timeout: 120
scenarios:
  - name: go
    crash: [null-write, int-div, undefined-instruction, truncated-mmap]
    expect-exit: 2
    expect-stderr: "goroutine [0-9]+"
  - name: go
    crash: stack-overflow
    expect-killed-by: SIGSEGV
