# HotSpot writes hs_err_pid*.log into its working folder, so each case gets a scratch folder.
format: 1
requires: [java, javac]
defaults:
  # Without -XX:-UsePerfData, a JVM that dies leaves a file in /tmp.
  command: [sh, -c, 'exec java -XX:-UsePerfData -XX:TieredStopAtLevel=1 "$CRASHTEST_ORIGIN/Idle.java"']
  scratch: true
  ready: "stdout:READY"
  timeout: 120
  expect-killed-by: SIGABRT
scenarios:
  - name: openjdk
    crash: null-write
    expect-file: 'hs_err_pid*.log:si_signo: 11 \(SIGSEGV\), si_code: 1 \(SEGV_MAPERR\)'
  - name: openjdk
    crash: int-div
    expect-file: "hs_err_pid*.log:FPE_INTDIV"
  - name: openjdk
    crash: undefined-instruction
    expect-file: "hs_err_pid*.log:ILL_ILLOP[NC]"
  - name: openjdk
    crash: truncated-mmap
    expect-file: "hs_err_pid*.log:BUS_ADRERR"
  # With no alternate stack, an overflow in native code leaves no report.
  - name: openjdk
    crash: stack-overflow
    expect-killed-by: SIGSEGV
