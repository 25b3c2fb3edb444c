version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - errorlint
  - forbidigo
  - misspell
  - nolintlint
  - unconvert
  - usestdlibvars
  - wastedassign
  settings:
    # Imports point one way: engine <- kube <- operator <- cli, and engine <- render <- ui <- cli.
    depguard:
      rules:
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
          - {pkg: tidetable.dev/tidetable/internal/kube, desc: the engine makes no request}
          - {pkg: k8s.io/client-go, desc: the engine makes no request}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the engine makes no request}
          - {pkg: net, desc: the engine makes no request}
          - {pkg: os, desc: the engine reads no file}
          - {pkg: k8s.io/utils/clock, desc: the engine is told the time}
        below-operator:
          files: ["**/internal/engine/**", "**/internal/kube/**", "**/internal/render/**"]
          deny:
          - {pkg: tidetable.dev/tidetable/internal/operator, desc: only the command line and the live page import the operator}
        below-render:
          files: ["**/internal/engine/**", "**/internal/kube/**", "**/internal/operator/**"]
          deny:
          - {pkg: tidetable.dev/tidetable/internal/render, desc: only the command line and the live page render}
        render:
          files: ["**/internal/render/**"]
          deny:
          - {pkg: tidetable.dev/tidetable/internal/kube, desc: rendering makes no request}
        below-cli:
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny:
          - {pkg: tidetable.dev/tidetable/internal/cli, desc: the command line imports the rest}
        product:
          files: ["**/api/**", "**/cmd/tidetable/**", "**/internal/**", "!$test"]
          deny:
          - {pkg: tidetable.dev/tidetable/test, desc: only tests use the test framework}
    forbidigo:
      forbid:
      - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: the engine is told the time}
  exclusions:
    rules:
    - {linters: [forbidigo], path-except: ^internal/engine/}
    - {linters: [forbidigo], path: _test\.go$}
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tidetable.dev/tidetable]
