# HotSpot's other error paths. Each claim is followed by a wrong one, which has to fail.
format: 1
requires: [java, javac]
defaults:
  command: [sh, -c, 'exec java -XX:-UsePerfData -XX:TieredStopAtLevel=1 "$CRASHTEST_ORIGIN/${MAIN:-Idle}.java"']
  scratch: true
  ready: "stdout:READY"
  timeout: 120
scenarios:
  # The JVM takes a fault of its own as it starts, so only what follows the marker counts.
  - name: openjdk-null-check
    env: {MAIN: NullCheck}
    after: "stdout:READY"
    expect-recovery: redirect
    expect-faults: 1
    expect-stdout: caught java.lang.NullPointerException
    expect-exit: 0
  - name: openjdk-null-check-wrong
    known-failure: the handler throws, and does not step over the load
    env: {MAIN: NullCheck}
    after: "stdout:READY"
    expect-resumes: true

  - name: openjdk-own-code
    crash: null-write
    at: JVM_Sleep
    expect-killed-by: SIGABRT
    expect-file: 'hs_err_pid*.log:Problematic frame:.# V  [^ ]+  JVM_Sleep\+0x0.*Idle\.main'
  - name: openjdk-own-code-wrong
    known-failure: the frame is the VM's own, and not native code
    crash: null-write
    at: JVM_Sleep
    expect-killed-by: SIGABRT
    expect-file: "hs_err_pid*.log:Problematic frame:.# C "

  - name: openjdk-second-fault
    crash: null-write
    then: null-write
    then-at: uname
    expect-killed-by: SIGABRT
    expect-file: 'hs_err_pid*.log:error occurred during error reporting.*END\.'
  - name: openjdk-second-fault-wrong
    known-failure: the reporter survives it
    crash: null-write
    then: null-write
    then-at: uname
    expect-killed-by: SIGSEGV

  - name: openjdk-disk-full
    crash: null-write
    fail-call: "openat:ENOSPC"
    expect-killed-by: SIGABRT
    expect-stdout: "Can not save log file, dump to screen.*T H R E A D.*END\\."
  - name: openjdk-disk-full-wrong
    known-failure: no file can be made
    crash: null-write
    fail-call: "openat:ENOSPC"
    expect-killed-by: SIGABRT
    expect-file: "hs_err_pid*.log:SIGSEGV"

  - name: openjdk-thread-dump
    send: SIGQUIT
    expect-signal: SIGQUIT
    expect-stdout: 'Full thread dump.*"main".*Idle\.main'
  - name: openjdk-thread-dump-wrong
    known-failure: the handler only wakes the thread that writes the dump
    send: SIGQUIT
    expect-recovery: jump

  - name: openjdk-shutdown
    send: SIGTERM
    expect-exit: 143
  - name: openjdk-shutdown-wrong
    known-failure: the JVM exits, and is not killed
    send: SIGTERM
    expect-killed-by: SIGTERM
