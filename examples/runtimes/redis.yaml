# The server listens only on a socket in its scratch folder.
format: 1
requires: redis-server
defaults:
  # Redis 7.0 sometimes dies in the midst of its report, during the memory test.
  command: [redis-server, --port, 0, --unixsocket, redis.sock, --save, "", --crash-memcheck-enabled, no]
  scratch: true
  ready: "stdout:[Rr]eady to accept"
  crash: null-write
  at: serverCron
  timeout: 120
  expect-killed-by: SIGSEGV
scenarios:
  - name: redis-report
    expect-stdout: 'BUG REPORT START.*EIP:.*\(serverCron\+0x0\).*aeMain.*INFO OUTPUT.*BUG REPORT END'
  - name: redis-report-wrong
    known-failure: a second fault cuts the report short
    then: null-write
    then-at: logServerInfo
    expect-stdout: BUG REPORT END
