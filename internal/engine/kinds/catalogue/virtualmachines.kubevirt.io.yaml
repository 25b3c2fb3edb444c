# Checked against kubevirt/kubevirt after v1.9.0-beta.0: pkg/virt-controller/watch/vm, pkg/virt-api.
# It has exactly one of runStrategy and the older running.
apiVersion: tidetable.dev/v1alpha1
kind: TargetKind
metadata:
  name: virtualmachines.kubevirt.io
  annotations:
    tidetable.dev/note: Sleep shuts the guest down; under RerunOnFailure, waking also starts one that had been stopped before.
spec:
  group: kubevirt.io
  kind: VirtualMachine
  versions: [v1]
  sleep:
    field: spec.runStrategy
    value: Halted
    awake: Always
    instead: {field: spec.running, value: false}
  ready: self.?status.?ready.orValue(false)
  guards:
  # Nothing is written to a CD-ROM, such as the usual container disk of drivers.
  - when: >-
      self.?spec.?template.?spec.?volumes.orValue([]).exists(v,
      (has(v.containerDisk) || has(v.emptyDisk) || has(v.ephemeral)) &&
      !self.spec.template.spec.?domain.?devices.?disks.orValue([]).exists(d, d.name == v.name && has(d.cdrom)))
    message: stopping it discards what was written to its containerDisk, emptyDisk or ephemeral volume; use a dataVolume or a persistentVolumeClaim
  skip:
  - when: self.?spec.?runStrategy.orValue("") == "Manual"
    message: its run strategy is Manual, so waking would not start it; set spec.runStrategy to Always or RerunOnFailure
  - when: self.?spec.?runStrategy.orValue("") == "Once"
    message: its run strategy is Once, and waking would run it again; set spec.runStrategy to Always or RerunOnFailure
  - when: self.?spec.?runStrategy.orValue("") == "WaitAsReceiver"
    message: it is receiving a migration; wait for that to end
