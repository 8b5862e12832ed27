# Every later release must still open this file, and give the same verdicts. Do not edit it.
format: 1
requires: sh
env:
  LAYER: file
  FROM_FILE: 1
defaults:
  command: [actor, handle=report, say=READY, idle]
  ready: "stdout:READY"
  scratch: true
  timeout: 60
  env:
    LAYER: defaults
scenarios:
  - name: injected
    crash: [null-write, int-div]
    thread: main
    expect-killed-by: SIGABRT
    expect-handler: [on_fault, write_report]
    expect-stdout: [READY, reported]
    expect-file: "*.log:fatal"
  - name: by itself
    command: [actor, warn=careful, null-write]
    expect-signal: segv
    expect-code: SEGV_MAPERR
    expect-address: 0
    expect-function: write_null
    expect-death: true
    expect-stderr: careful
  - name: survives
    command: [actor, handle=skip, say=READY, idle]
    crash: undefined-instruction
    expect-resumes: yes
  - name: surroundings
    command: [sh, -c, 'test -f format-1.yaml && echo "$LAYER $FROM_FILE $0"', "$HOME; *"]
    scratch: false
    env: {LAYER: own}
    expect-exit: 0
    expect-stdout: '^own 1 \$HOME; \*$'
  - name: absent
    requires: [crashtest-absent]
    command: [crashtest-absent]
    artifacts: kept
    expect-sanitizer: leak
  - name: known
    crash: abort
    expect-exit: 3
    known-failure: it has no handler for SIGABRT
