# Faults that Go takes for its own. Each claim is followed by a wrong one, which has to fail.
format: 1
requires: go
env:
  CGO_ENABLED: 0
defaults:
  command: [sh, -c, 'go build -o program "$CRASHTEST_ORIGIN/recovers.go" && exec ./program $MODE']
  scratch: true
  after: "stdout:READY"
  timeout: 120
scenarios:
  - name: go-nil
    expect-function: main.load
    expect-recovery: redirect
    expect-resumes-in: runtime.sigpanic0
    expect-faults: 1
    expect-stdout: "recovered: .*nil pointer dereference"
    expect-exit: 0
  - name: go-nil-wrong
    known-failure: the load is not tried again
    expect-recovery: retry

  - name: go-own-code
    env: {MODE: sound}
    crash: null-read
    at: main.load
    expect-stderr: 'panic: runtime error: .*nil pointer.*main\.load\(.*main\.lookUp\(.*main\.main\('
    expect-exit: 2
  - name: go-own-code-wrong
    known-failure: it is an ordinary panic
    env: {MODE: sound}
    crash: null-read
    at: main.load
    expect-stderr: "fatal error: unexpected signal"
    expect-exit: 2
