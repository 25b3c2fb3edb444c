SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

CHART := charts/tidetable
IMAGE := $(shell sed -n 's/^  repository: //p' $(CHART)/values.yaml)
VERSION ?= $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
KILLS ?= 500
SEED ?= 1
FUZZ_TIME ?= 15s
# The modules under tools/ compile other projects' controllers, which takes minutes: name them here to lint them.
LINT_MODULES ?= . hack/image
RACE_PACKAGES ?= ./internal/engine/window ./internal/engine/calendar ./internal/kube/... ./internal/operator/... ./test/integration/...

GENERATED := api/v1alpha1/zz_generated.deepcopy.go config $(CHART)/generated docs/reference

.PHONY: help build test-short test demo e2e crds bench chaos fuzz race lint vulncheck generate manifests holidays check-generated dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build bin/tidetable
	go build -tags grpcnotrace,kustomize_disable_go_plugin_support -o bin/tidetable ./cmd/tidetable

test-short: ## Run the tests that start no server
	go test -short ./...

# Go's test cache cannot see the operator's source, which tests build and run as a process; hence -count=1.
test: tool-helm tool-prometheus ## Run every test but the end-to-end ones, on real API servers
	go run ./test/controlplane/cmd/binaries
	go test -count=1 -timeout 30m ./...
	go test -C hack/image ./...

demo: ## Watch a Schedule work on a throwaway control plane
	@go run ./test/demo

e2e: crds tool-helm ## Test against the real Karmada, KEDA, Karpenter and Argo CD, and the catalogue on its real CRDs
	go test -tags e2e -count=1 -timeout 60m ./test/e2e/...
	go test -count=1 -run Catalogue ./test/install

crds: ## Copy the catalogue's real CRDs from their Go modules into bin/crds
	go run ./test/catalogue/cmd/crds

bench: ## Measure lateness, requests and memory (BENCH_FLAGS=-h lists the options)
	go run ./test/bench $(BENCH_FLAGS)

chaos: ## Kill the operator KILLS times, from SEED, and check that no original is lost
	go test -count=1 -timeout 120m ./test/chaos -v -args -kills=$(KILLS) -seed=$(SEED)

# Minimizing each new input would otherwise take most of the time.
fuzz: ## Run each fuzz target for FUZZ_TIME
	grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' internal | while IFS=': ' read -r file _ target; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 20x || exit; \
	done

race: ## Test the concurrent packages, and the operator, under the race detector
	go build -race -o bin/race/tidetable ./cmd/tidetable
	TIDETABLE_BINARY='$(CURDIR)/bin/race/tidetable' GORACE=halt_on_error=1 go test -race -count=1 -timeout 30m $(RACE_PACKAGES)

lint: tool-golangci-lint tool-helm ## Lint the Go code and the chart
	bin/golangci-lint fmt --diff tools
	for module in $(LINT_MODULES); do \
		(cd "$$module" && go vet -tags e2e ./... && '$(CURDIR)/bin/golangci-lint' run ./...) || exit; \
	done
	bin/helm lint --strict --quiet $(CHART)

vulncheck: tool-govulncheck ## Look for known vulnerabilities (needs the Go vulnerability database)
	bin/govulncheck ./cmd/...

generate: manifests tool-crd-ref-docs ## Write every generated file
	bin/crd-ref-docs --log-level=error --source-path=api --config=hack/api-reference/config.yaml \
		--renderer=markdown --templates-dir=hack/api-reference --output-path=docs/reference/api.md
	go run ./hack/clidocs

manifests: tool-controller-gen tool-helm ## Write the deep copies, CRDs, roles, lists of kinds and config/install.yaml
	bin/controller-gen object crd paths=./api/... output:crd:dir=config/crd
	bin/controller-gen rbac:roleName=operator paths=./internal/operator/rbac output:rbac:dir=$(CHART)/generated
	go run ./hack/catalogue
	rm -rf $(CHART)/generated/crds
	cp -R config/crd $(CHART)/generated/crds
	$(call render,$(CHART)) > bin/install.yaml
	mv bin/install.yaml config/install.yaml

holidays: tool-holidays ## Write the table of holidays again (needs micromamba)
	bin/python hack/holidays/generate.py

check-generated: ## Fail if `make generate` changes anything
	checksums() { find $(GENERATED) -type f -exec cksum {} + | sort -k 3; }; \
	before=$$(checksums); \
	$(MAKE) generate || exit; \
	diff <(echo "$$before") <(checksums) || { echo 'These files were stale; commit what "make generate" wrote.' >&2; exit 1; }

# GoReleaser wants dist/ empty, so the chart and the images wait in bin/release. It has no flag for a list of platforms.
dist: tool-goreleaser tool-helm ## Build a release of VERSION for PLATFORMS in dist/
	rm -rf dist bin/release
	bin/helm package $(CHART) --destination bin/release --version '$(VERSION:v%=%)' --app-version '$(VERSION)'
	$(call render,'bin/release/tidetable-$(VERSION:v%=%).tgz') > bin/release/install.yaml
	sed 's/targets: \[\]/targets: [$(foreach platform,$(PLATFORMS),$(subst /,_,$(platform)),)]/' .goreleaser.yaml | \
		VERSION='$(VERSION)' IMAGE='$(IMAGE)' bin/goreleaser release --snapshot --timeout 1h --config -
	rm dist/{artifacts.json,config.yaml,metadata.json}
	mv bin/release/* dist

clean: ## Remove bin/ and dist/
	rm -rf bin dist

# The plain manifests of a chart.
render = { cat config/namespace.yaml; bin/helm template tidetable $(1) --namespace tidetable-system --no-hooks; }

include hack/tools.mk
