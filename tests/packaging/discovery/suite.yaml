defaults: {expect-exit: 0}
scenarios:
  - {name: "a *", command: ["true"]}
  - {name: "a [failure]", command: ["false"]}
  - {name: absent, command: ["true"], requires: no-such-program}
