format: 1
requires: ruby
defaults:
  command: [ruby, idle.rb]
  ready: "stdout:READY"
  timeout: 120
scenarios:
  - name: ruby
    crash: [null-write, undefined-instruction, truncated-mmap]
    expect-killed-by: SIGABRT
    expect-stderr: '\[BUG\]'
  # Ruby has no handler for SIGFPE.
  - name: ruby
    crash: int-div
    expect-killed-by: SIGFPE
  # It turns an overflow into an exception.
  - name: ruby
    crash: stack-overflow
    expect-exit: 1
    expect-stderr: SystemStackError
