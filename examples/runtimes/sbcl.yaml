# The collector's write barrier: the handler unprotects the page, and the store is tried again.
format: 1
requires: sbcl
defaults:
  command: [sbcl, --script]
  stdin: barrier.lisp
  after: "stdout:READY"
  timeout: 120
scenarios:
  - name: sbcl-barrier
    expect-code: SEGV_ACCERR
    expect-recovery: retry
    expect-stdout: "^T $"
    expect-exit: 0
  - name: sbcl-barrier-wrong
    known-failure: to step over the store would lose it
    expect-recovery: next
