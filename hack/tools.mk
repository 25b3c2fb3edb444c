# Pinned tools. `make tool-NAME` installs bin/NAME unless that version is there already.

GORELEASER_VERSION := 2.11.2
HELM_VERSION := 4.2.0
HOLIDAYS_VERSION := 0.93
PROMETHEUS_VERSION := 2.34.0

HAVE_CONDA := $(shell command -v micromamba)

.PHONY: $(addprefix tool-,controller-gen crd-ref-docs golangci-lint goreleaser govulncheck helm holidays prometheus)

tool-controller-gen:
	@hack/install-tool go controller-gen sigs.k8s.io/controller-tools/cmd/controller-gen v0.23.0

tool-crd-ref-docs:
	@hack/install-tool go crd-ref-docs github.com/elastic/crd-ref-docs v0.3.0

tool-golangci-lint:
	@hack/install-tool go golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.15.0

tool-govulncheck:
	@hack/install-tool go govulncheck golang.org/x/vuln/cmd/govulncheck v1.10.0

tool-holidays:
	@hack/install-tool conda python holidays $(HOLIDAYS_VERSION)

ifneq ($(HAVE_CONDA),)
tool-goreleaser:
	@hack/install-tool conda goreleaser goreleaser $(GORELEASER_VERSION)

tool-helm:
	@hack/install-tool conda helm kubernetes-helm $(HELM_VERSION)

# conda-forge lacks it for some platforms, where its one test is skipped.
tool-prometheus:
	-@hack/install-tool conda prometheus prometheus $(PROMETHEUS_VERSION)
else
tool-goreleaser:
	@hack/install-tool go goreleaser github.com/goreleaser/goreleaser/v2 v$(GORELEASER_VERSION)

tool-helm:
	@hack/install-tool go helm helm.sh/helm/v4/cmd/helm v$(HELM_VERSION)

tool-prometheus:
	@test -x bin/prometheus || echo 'Without micromamba or bin/prometheus, the test of the alert rules is skipped.' >&2
endif
