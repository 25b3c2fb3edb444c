# The binaries, archives, images and checksums of `make dist`, which sets VERSION, IMAGE and the targets.
version: 2
project_name: tidetable

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
- main: ./cmd/tidetable
  targets: []
  binary: "{{ .Os }}_{{ .Arch }}/tidetable"
  no_unique_dist_dir: true
  env: [CGO_ENABLED=0]
  flags: [-trimpath]
  # gRPC's debug pages, by their templates, and kustomize's Go plugins would keep the linker from dropping unused methods.
  tags: [grpcnotrace, kustomize_disable_go_plugin_support]
  ldflags: ["-s -w -X tidetable.dev/tidetable/internal/cli.version={{ .Version }}"]
  # Dates and owners are fixed, here and in the archives, so that the same source gives the same bytes.
  mod_timestamp: "946684800"
  hooks:
    post:
    # The kubectl plugin. As a symbolic link it does not double the archive's size, but Windows needs a real file.
    - dir: "{{ dir .Path }}"
      cmd: ln {{ if ne .Os "windows" }}-s{{ end }} tidetable{{ .Ext }} kubectl-tidetable{{ .Ext }}
    - dir: hack/image
      cmd: >-
        {{ if eq .Os "linux" }}
        go run . -binary '{{ .Path }}' -license ../../LICENSE -arch {{ .Arch }} -tag {{ .Env.IMAGE }}:{{ .Version }}
        -output ../../bin/release/tidetable_{{ .Version }}_linux_{{ .Arch }}.image.tar
        {{ else }} true {{ end }}

archives:
- name_template: tidetable_{{ .Version }}_{{ .Os }}_{{ .Arch }}
  format_overrides:
  - {goos: windows, formats: [zip]}
  strip_binary_directory: true
  builds_info: &info {owner: root, group: root, mode: 0755, mtime: "2000-01-01T00:00:00Z"}
  files:
  - {src: "dist/{{ .Os }}_{{ .Arch }}/kubectl-tidetable*", strip_parent: true, info: *info}
  - {src: LICENSE, info: {<<: *info, mode: 0644}}

checksum:
  name_template: checksums.txt
  extra_files:
  - glob: bin/release/*

# The release workflow uploads dist/.
release:
  disable: true
