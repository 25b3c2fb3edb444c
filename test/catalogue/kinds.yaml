# One row, at least, for each kind of the catalogue. The type Row in catalogue.go says what each key is.

- kind: deployments.apps
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, readyReplicas: 2}}

- kind: statefulsets.apps
  object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      replicas: 2
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, readyReplicas: 2}}
  guards:
  - {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}

- kind: cronjobs.batch
  object:
    apiVersion: batch/v1
    kind: CronJob
    spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: work, image: work}]}}}}}
  asleep: {spec: {suspend: true}}

- kind: horizontalpodautoscalers.autoscaling
  object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {minReplicas: 2, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: under-hpa}}
  set: {max: 1}
  asleep: {spec: {minReplicas: 1, maxReplicas: 1}}

- kind: federatedhpas.autoscaling.karmada.io
  crd: {shared: autoscaling.karmada.io_federatedhpas.yaml}
  object:
    apiVersion: autoscaling.karmada.io/v1alpha1
    kind: FederatedHPA
    spec: {minReplicas: 2, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: under-karmada}}
  set: {max: 1}
  asleep: {spec: {minReplicas: 1, maxReplicas: 1}}

- kind: scaledobjects.keda.sh
  crd: {shared: keda.sh_scaledobjects.yaml}
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    spec: {scaleTargetRef: {name: under-keda}, triggers: [{type: prometheus, metadata: {query: up}}]}
  asleep: {metadata: {annotations: {autoscaling.keda.sh/paused-replicas: "0"}}}

- kind: nodepools.karpenter.sh
  crd: {shared: karpenter.sh_nodepools.yaml}
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    spec:
      replicas: 2
      template: {spec: {nodeClassRef: {group: karpenter.kwok.sh, kind: KWOKNodeClass, name: default}, requirements: []}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {nodes: 2}}

- kind: spannerautoscalers.tidetable.dev
  object:
    apiVersion: tidetable.dev/v1alpha1
    kind: SpannerAutoscaler
    spec: {instance: {projectId: shop-prod, instanceId: orders}, processingUnits: {min: 1000, max: 5000}, targetCPU: {highPriority: 60}}
  set: {max: 100}
  asleep: {spec: {processingUnits: {min: 100, max: 100}}}

- kind: jobs.batch
  object:
    apiVersion: batch/v1
    kind: Job
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: work, image: work}]}}}
  asleep: {spec: {suspend: true}}
  guards:
  - {status: {active: 1, startTime: "2026-01-05T08:00:00Z"}}
  skip:
  - status:
      startTime: "2026-01-05T08:00:00Z"
      conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]
  - {metadata: {labels: {kueue.x-k8s.io/queue-name: team}}}

- kind: daemonsets.apps
  object:
    apiVersion: apps/v1
    kind: DaemonSet
    spec:
      selector: {matchLabels: {app: agent}}
      template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: agent, image: agent}]}}
  asleep: {spec: {template: {spec: {nodeSelector: {tidetable.dev/asleep: "true"}}}}}
  ready: {status: {observedGeneration: 1000, desiredNumberScheduled: 2, numberReady: 2}}
  guards:
  - {spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}}

- kind: poddisruptionbudgets.policy
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}}
  asleep: {spec: {minAvailable: 0}}

- kind: poddisruptionbudgets.policy
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}
  asleep: {spec: {maxUnavailable: 100%}}

# It has no node ports, since they would differ after waking.
- kind: services
  object:
    apiVersion: v1
    kind: Service
    metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 198.51.100.0/24}}
    spec:
      type: LoadBalancer
      ports: [{port: 80}]
      allocateLoadBalancerNodePorts: false
      loadBalancerIP: 192.0.2.10
      loadBalancerClass: example.com/balancer
      loadBalancerSourceRanges: [198.51.100.0/24]
  asleep:
    metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: null}}
    spec: {type: ClusterIP, allocateLoadBalancerNodePorts: null, externalTrafficPolicy: null, loadBalancerClass: null, loadBalancerSourceRanges: null}
  ready: {status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}}
  guards:
  - {spec: {loadBalancerIP: null}}
  skip:
  - metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: null}}
    spec: {type: NodePort, allocateLoadBalancerNodePorts: null, loadBalancerClass: null, loadBalancerSourceRanges: null}
  - {spec: {ports: [{port: 80, nodePort: 30080}]}}
  - {spec: {externalIPs: [192.0.2.20]}}

- kind: ingresses.networking.k8s.io
  object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {annotations: {kubernetes.io/ingress.global-static-ip-name: web}}
    spec: {ingressClassName: public, defaultBackend: {service: {name: web, port: {number: 80}}}}
  asleep: {spec: {ingressClassName: tidetable-asleep}}
  ready: {status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}}
  guards:
  - {metadata: {annotations: {kubernetes.io/ingress.global-static-ip-name: null}}}
  skip:
  - {metadata: {annotations: {kubernetes.io/ingress.class: public}}}

- kind: ingresses.networking.k8s.io
  object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {annotations: {kubernetes.io/ingress.class: gce, kubernetes.io/ingress.global-static-ip-name: web}}
    spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
  asleep: {metadata: {annotations: {kubernetes.io/ingress.class: tidetable-asleep}}}
  ready: {status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}}

- kind: gateways.gateway.networking.k8s.io
  crd: {module: sigs.k8s.io/gateway-api@v1.6.3, file: config/crd/standard/gateway.networking.k8s.io_gateways.yaml}
  object:
    apiVersion: gateway.networking.k8s.io/v1
    kind: Gateway
    spec: {gatewayClassName: public, addresses: [{value: 192.0.2.10}], listeners: [{name: http, port: 80, protocol: HTTP}]}
  asleep: {spec: {gatewayClassName: tidetable-asleep}}
  ready: {status: {conditions: [{type: Programmed, status: "True", observedGeneration: 1000, reason: Programmed, message: "", lastTransitionTime: "2026-01-05T08:00:00Z"}]}}
  guards:
  - {spec: {addresses: null}}

- kind: rollouts.argoproj.io
  crd: {module: github.com/argoproj/argo-rollouts@v1.8.3, file: manifests/crds/rollout-crd.yaml}
  object: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {replicas: 2}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {readyReplicas: 2}}

- kind: cronworkflows.argoproj.io
  crd: {shared: argoproj.io_cronworkflows.yaml}
  object: {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, spec: {schedules: ["0 * * * *"], workflowSpec: {workflowTemplateRef: {name: report}}}}
  asleep: {spec: {suspend: true}}

- kind: scaledjobs.keda.sh
  crd: {shared: keda.sh_scaledjobs.yaml}
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledJob
    spec:
      maxReplicaCount: 10
      rollout: {strategy: gradual}
      jobTargetRef: {template: {spec: {containers: [{name: work, image: work}]}}}
      triggers: [{type: rabbitmq, metadata: {queueName: work}}]
  asleep: {metadata: {annotations: {autoscaling.keda.sh/paused: "true"}}}
  ready: {status: {conditions: [{type: Ready, status: "True"}, {type: Paused, status: "False"}]}}
  guards:
  - {spec: {rollout: null}}

- kind: stacks.zalando.org
  object: {apiVersion: zalando.org/v1, kind: Stack, spec: {replicas: 2, podTemplate: {spec: {containers: [{name: web, image: web}]}}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {readyReplicas: 2}}
  skip:
  - {metadata: {annotations: {zalando.org/forward-backend: migration}}}

- kind: clusterqueues.kueue.x-k8s.io
  crd: {module: sigs.k8s.io/kueue@v0.17.8, file: config/components/crd/bases/kueue.x-k8s.io_clusterqueues.yaml}
  object: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, spec: {stopPolicy: None}}
  asleep: {spec: {stopPolicy: Hold}}
  ready: {status: {conditions: [{type: Active, status: "True", reason: Ready, message: "", lastTransitionTime: "2026-01-05T08:00:00Z"}]}}
  skip:
  - {spec: {stopPolicy: HoldAndDrain}}

- kind: localqueues.kueue.x-k8s.io
  crd: {module: sigs.k8s.io/kueue@v0.17.8, file: config/components/crd/bases/kueue.x-k8s.io_localqueues.yaml}
  object: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, spec: {clusterQueue: shared}}
  asleep: {spec: {stopPolicy: Hold}}
  ready: {status: {conditions: [{type: Active, status: "True", reason: Ready, message: "", lastTransitionTime: "2026-01-05T08:00:00Z"}]}}
  skip:
  - {spec: {stopPolicy: HoldAndDrain}}

- kind: capacitybuffers.autoscaling.x-k8s.io
  crd: {shared: autoscaling.x-k8s.io_capacitybuffers.yaml}
  object: {apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityBuffer, spec: {replicas: 2, scalableRef: {apiGroup: apps, kind: Deployment, name: web}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, conditions: [{type: Provisioning, status: "True", reason: FitsExistingCapacity, message: "", lastTransitionTime: "2026-01-05T08:00:00Z"}]}}
  skip:
  - {spec: {percentage: 20}}

- kind: machinedeployments.cluster.x-k8s.io
  crd: {module: sigs.k8s.io/cluster-api@v1.13.6, file: config/crd/bases/cluster.x-k8s.io_machinedeployments.yaml}
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    spec:
      clusterName: dev
      replicas: 2
      selector: {matchLabels: {pool: workers}}
      template: {spec: {clusterName: dev, bootstrap: {dataSecretName: join}, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: workers}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {readyReplicas: 2}}
  skip:
  - {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}}}
  - {metadata: {labels: {topology.cluster.x-k8s.io/owned: ""}}}
  - {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}

- kind: machinepools.cluster.x-k8s.io
  crd: {module: sigs.k8s.io/cluster-api@v1.13.6, file: config/crd/bases/cluster.x-k8s.io_machinepools.yaml}
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachinePool
    spec:
      clusterName: dev
      replicas: 2
      template: {spec: {clusterName: dev, bootstrap: {dataSecretName: join}, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachinePool, name: workers}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {readyReplicas: 2}}
  skip:
  - {metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}}}
  - {metadata: {labels: {topology.cluster.x-k8s.io/owned: ""}}}
  - {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}
  - {metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: external-autoscaler}}}

- kind: services.serving.knative.dev
  crd: {module: knative.dev/serving@v0.51.0, file: config/core/300-resources/service.yaml}
  object:
    apiVersion: serving.knative.dev/v1
    kind: Service
    spec:
      template:
        metadata: {annotations: {autoscaling.knative.dev/min-scale: "2", autoscaling.knative.dev/max-scale: "5"}}
        spec: {containers: [{image: app}]}
      traffic: [{latestRevision: true, percent: 100}]
  asleep: {spec: {template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: "0"}}}}}
  # The observed generation is past any that sleeping and waking reach.
  ready: {status: {observedGeneration: 100, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {spec: {template: {metadata: {annotations: {autoscaling.knative.dev/min-scale: null, autoscaling.knative.dev/minScale: "2"}}}}}
  - {spec: {template: {metadata: {name: app-blue}}}}
  - {spec: {traffic: [{revisionName: app-00001, percent: 100}, {latestRevision: true, percent: 0, tag: next}]}}

- kind: inferenceservices.serving.kserve.io
  crd: {module: github.com/kserve/kserve@v0.19.0, file: config/crd/full/serving.kserve.io_inferenceservices.yaml}
  object:
    apiVersion: serving.kserve.io/v1beta1
    kind: InferenceService
    spec: {predictor: {minReplicas: 2, maxReplicas: 5, model: {modelFormat: {name: sklearn}, storageUri: "pvc://models/iris"}}}
  asleep: {metadata: {annotations: {serving.kserve.io/stop: "true"}}}
  ready: {status: {conditions: [{type: Ready, status: "True"}, {type: Stopped, status: "False"}]}}
  skip:
  - {metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}}

- kind: rayclusters.ray.io
  crd: {module: github.com/ray-project/kuberay/ray-operator@v1.8.0, file: config/crd/bases/ray.io_rayclusters.yaml}
  object:
    apiVersion: ray.io/v1
    kind: RayCluster
    spec:
      gcsFaultToleranceOptions: {redisAddress: "redis:6379"}
      headGroupSpec: {template: {spec: {containers: [{name: head, image: ray}]}}}
  asleep: {spec: {suspend: true}}
  ready:
    status:
      conditions: [{type: HeadPodReady, status: "True", reason: HeadPodRunningAndReady, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]
  guards:
  - {spec: {gcsFaultToleranceOptions: null}}
  skip:
  - {metadata: {labels: {kueue.x-k8s.io/queue-name: team}}}

- kind: leaderworkersets.leaderworkerset.x-k8s.io
  crd: {module: sigs.k8s.io/lws@v0.10.0, file: config/crd/bases/leaderworkerset.x-k8s.io_leaderworkersets.yaml}
  object:
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    spec:
      replicas: 2
      leaderWorkerTemplate:
        size: 2
        workerTemplate: {spec: {containers: [{name: app, image: app}]}}
        volumeClaimTemplates: [{metadata: {name: data}}]
  asleep: {spec: {replicas: 0}}
  ready: {status: {readyReplicas: 2}}
  guards:
  - {spec: {leaderWorkerTemplate: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}}
  - {spec: {leaderWorkerTemplate: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}}}

- kind: clonesets.apps.kruise.io
  crd: {module: github.com/openkruise/kruise@v1.8.3, file: config/crd/bases/apps.kruise.io_clonesets.yaml}
  object:
    apiVersion: apps.kruise.io/v1alpha1
    kind: CloneSet
    spec:
      replicas: 2
      selector: {matchLabels: {app: app}}
      template: {metadata: {labels: {app: app}}, spec: {containers: [{name: app, image: app}]}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, readyReplicas: 2, availableReplicas: 2, updatedReplicas: 2, updatedReadyReplicas: 2}}
  guards:
  - {spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}

- kind: statefulsets.apps.kruise.io
  crd: {module: github.com/openkruise/kruise@v1.8.3, file: config/crd/bases/apps.kruise.io_statefulsets.yaml}
  object:
    apiVersion: apps.kruise.io/v1beta1
    kind: StatefulSet
    spec:
      replicas: 2
      selector: {matchLabels: {app: app}}
      template: {metadata: {labels: {app: app}}, spec: {containers: [{name: app, image: app}]}}
      volumeClaimTemplates: [{metadata: {name: data}}]
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, readyReplicas: 2, availableReplicas: 2, updatedReplicas: 2, currentReplicas: 2}}
  guards:
  - {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}

- kind: virtualmachines.kubevirt.io
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    spec:
      runStrategy: RerunOnFailure
      template:
        spec:
          domain: {devices: {disks: [{name: root, disk: {bus: virtio}}, {name: drivers, cdrom: {bus: sata}}]}}
          volumes: [{name: root, dataVolume: {name: root}}, {name: drivers, containerDisk: {image: drivers}}]
  asleep: {spec: {runStrategy: Halted}}
  ready: {status: {ready: true}}
  guards:
  - {spec: {template: {spec: {volumes: [{name: root, containerDisk: {image: linux}}, {name: drivers, containerDisk: {image: drivers}}]}}}}
  skip:
  - {spec: {runStrategy: Manual}}
  - {spec: {runStrategy: Once}}
  - {spec: {runStrategy: WaitAsReceiver}}

- kind: virtualmachines.kubevirt.io
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    spec: {running: true, template: {spec: {domain: {devices: {}}, volumes: [{name: root, dataVolume: {name: root}}]}}}
  asleep: {spec: {running: false}}
  ready: {status: {ready: true}}

- kind: autoscalingrunnersets.actions.github.com
  crd: {module: github.com/actions/actions-runner-controller@v0.27.6, file: config/crd/bases/actions.github.com_autoscalingrunnersets.yaml}
  object:
    apiVersion: actions.github.com/v1alpha1
    kind: AutoscalingRunnerSet
    spec: {minRunners: 2, maxRunners: 5}
  asleep: {spec: {minRunners: 0, maxRunners: 0}}
  ready: {status: {currentRunners: 2, runningEphemeralRunners: 2}}

- kind: flinkdeployments.flink.apache.org
  object:
    apiVersion: flink.apache.org/v1beta1
    kind: FlinkDeployment
    spec: {job: {jarURI: "local:///opt/job.jar", upgradeMode: savepoint}}
  asleep: {spec: {job: {state: suspended}}}
  ready: {status: {lifecycleState: STABLE, jobStatus: {state: RUNNING}}}
  guards:
  - {spec: {job: {upgradeMode: null}}}
  skip:
  - {spec: {job: null}}

- kind: prometheuses.monitoring.coreos.com
  crd: {shared: monitoring.coreos.com_prometheuses.yaml}
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    spec: {replicas: 2, shards: 2, storage: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {paused: false, replicas: 4, availableReplicas: 4, unavailableReplicas: 0, updatedReplicas: 4}}
  guards:
  - {spec: {storage: null}}
  - {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
  skip:
  - {spec: {paused: true}}

- kind: prometheusagents.monitoring.coreos.com
  crd: {module: github.com/prometheus-operator/prometheus-operator@v0.94.2, file: example/prometheus-operator-crd/monitoring.coreos.com_prometheusagents.yaml}
  object:
    apiVersion: monitoring.coreos.com/v1alpha1
    kind: PrometheusAgent
    spec: {storage: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {paused: false, replicas: 1, availableReplicas: 1, unavailableReplicas: 0, updatedReplicas: 1}}
  guards:
  - {spec: {storage: {emptyDir: {}}}}
  - {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
  skip:
  - {spec: {paused: true}}
  - {spec: {mode: DaemonSet, storage: null}}

- kind: alertmanagers.monitoring.coreos.com
  crd: {module: github.com/prometheus-operator/prometheus-operator@v0.94.2, file: example/prometheus-operator-crd/monitoring.coreos.com_alertmanagers.yaml}
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Alertmanager
    spec: {replicas: 2, storage: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {paused: false, replicas: 2, availableReplicas: 2, unavailableReplicas: 0, updatedReplicas: 2}}
  guards:
  - {spec: {storage: null}}
  - {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
  skip:
  - {spec: {paused: true}}

- kind: thanosrulers.monitoring.coreos.com
  crd: {module: github.com/prometheus-operator/prometheus-operator@v0.94.2, file: example/prometheus-operator-crd/monitoring.coreos.com_thanosrulers.yaml}
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ThanosRuler
    spec: {replicas: 2, storage: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {paused: false, replicas: 2, availableReplicas: 2, unavailableReplicas: 0, updatedReplicas: 2}}
  guards:
  - {spec: {storage: {volumeClaimTemplate: null, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast}}}}}}
  skip:
  - {spec: {paused: true}}

- kind: kibanas.kibana.k8s.elastic.co
  crd: {module: github.com/elastic/cloud-on-k8s/v3@v3.5.0, file: config/crds/v1/resources/kibana.k8s.elastic.co_kibanas.yaml}
  object:
    apiVersion: kibana.k8s.elastic.co/v1
    kind: Kibana
    spec: {version: 9.1.0, count: 2}
  asleep: {spec: {count: 0}}
  ready: {status: {availableNodes: 2}}
  skip:
  - {metadata: {annotations: {eck.k8s.elastic.co/managed: "false"}}}
  - {metadata: {annotations: {eck.k8s.elastic.co/pause-orchestration: "true"}}}
  - {metadata: {annotations: {common.k8s.elastic.co/pause: "true"}}}

- kind: clusters.postgresql.cnpg.io
  crd: {shared: postgresql.cnpg.io_clusters.yaml}
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    spec: {instances: 3, storage: {size: 1Gi}}
  asleep: {metadata: {annotations: {cnpg.io/hibernation: "on"}}}
  ready: {status: {readyInstances: 3}}
  skip:
  - {metadata: {annotations: {cnpg.io/reconciliationLoop: disabled}}}

- kind: poolers.postgresql.cnpg.io
  crd: {module: github.com/cloudnative-pg/cloudnative-pg@v1.31.0, file: config/crd/bases/postgresql.cnpg.io_poolers.yaml}
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Pooler
    spec: {instances: 2, cluster: {name: db}, pgbouncer: {poolMode: session}}
  asleep: {spec: {instances: 0}}

- kind: postgresqls.acid.zalan.do
  crd: {shared: acid.zalan.do_postgresqls.yaml}
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    spec: {numberOfInstances: 2, teamId: shop, postgresql: {version: "17"}, volume: {size: 1Gi}}
  asleep: {spec: {numberOfInstances: 0}}

- kind: postgresclusters.postgres-operator.crunchydata.com
  object:
    apiVersion: postgres-operator.crunchydata.com/v1
    kind: PostgresCluster
    spec:
      postgresVersion: 17
      instances: [{name: main, replicas: 2, dataVolumeClaimSpec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  asleep: {spec: {shutdown: true}}
  ready: {status: {instances: [{name: main, readyReplicas: 2}]}}
  skip:
  - {spec: {paused: true}}

- kind: perconaxtradbclusters.pxc.percona.com
  object:
    apiVersion: pxc.percona.com/v1
    kind: PerconaXtraDBCluster
    spec: {pxc: {size: 3, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}}
  asleep: {spec: {pause: true}}
  ready: {status: {state: ready}}
  guards:
  - {spec: {pxc: {volumeSpec: {persistentVolumeClaim: null, emptyDir: {}}}}}

- kind: perconaservermysqls.ps.percona.com
  object:
    apiVersion: ps.percona.com/v1
    kind: PerconaServerMySQL
    spec:
      proxy: {haproxy: {enabled: true, size: 2, image: haproxy}, router: {enabled: false}}
      mysql: {size: 3, image: percona-server, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}
  asleep: {spec: {pause: true}}
  ready: {status: {state: ready}}
  guards:
  - {spec: {mysql: {volumeSpec: {persistentVolumeClaim: null, hostPath: {path: /data}}}}}

- kind: perconaservermongodbs.psmdb.percona.com
  crd: {module: github.com/percona/percona-server-mongodb-operator@v1.21.2, file: config/crd/bases/psmdb.percona.com_perconaservermongodbs.yaml}
  object:
    apiVersion: psmdb.percona.com/v1
    kind: PerconaServerMongoDB
    spec:
      image: percona-server-mongodb
      replsets: [{name: rs0, size: 3, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}]
  asleep: {spec: {pause: true}}
  ready: {status: {state: ready, ready: 3, size: 3}}
  guards:
  - {metadata: {finalizers: [percona.com/delete-psmdb-pvc]}}
  - {spec: {replsets: [{name: rs0, size: 3, volumeSpec: {emptyDir: {}}}]}}
  - {spec: {sharding: {enabled: true, configsvrReplSet: {size: 3, volumeSpec: {emptyDir: {}}}}}}
  - {spec: {replsets: [{name: rs0, size: 3, storage: {engine: inMemory}, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}]}}
  skip:
  - {spec: {unmanaged: true}}

- kind: perconapgclusters.pgv2.percona.com
  crd: {module: github.com/percona/percona-postgresql-operator/v2@v2.8.2, file: config/crd/bases/pgv2.percona.com_perconapgclusters.yaml}
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    spec:
      postgresVersion: 17
      backups: {enabled: false}
      instances: [{name: main, dataVolumeClaimSpec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  asleep: {spec: {pause: true}}
  ready: {status: {state: ready}}
  skip:
  - {spec: {unmanaged: true}}

- kind: rabbitmqclusters.rabbitmq.com
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    spec: {replicas: 3, persistence: {storage: 10Gi}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {conditions: [{type: AllReplicasReady, status: "True"}]}}
  guards:
  - {spec: {persistence: {storage: 0}}}
  - {spec: {override: {statefulSet: {spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}}}}
  skip:
  - {metadata: {labels: {rabbitmq.com/pauseReconciliation: "true"}}}
  - {spec: {override: {statefulSet: {spec: {replicas: 3}}}}}

- kind: mariadbs.k8s.mariadb.com
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    spec: {replicas: 1, storage: {size: 1Gi}}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 1, conditions: [{type: Ready, status: "True", reason: StatefulSetReady, message: Running, lastTransitionTime: "2026-01-05T08:00:00Z"}]}}
  guards:
  - {spec: {storage: {size: null, ephemeral: true}}}
  - {spec: {storage: {pvcRetentionPolicy: {whenScaled: Delete}}}}
  skip:
  - {spec: {replicas: 3, galera: {enabled: true}}}
  - {spec: {suspend: true}}

- kind: kafkaconnects.kafka.strimzi.io
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnect
    spec: {replicas: 2, bootstrapServers: "kafka:9092", groupId: connect, configStorageTopic: configs, statusStorageTopic: statuses, offsetStorageTopic: offsets}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}}

- kind: kafkamirrormaker2s.kafka.strimzi.io
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    spec:
      replicas: 2
      target: {alias: west, bootstrapServers: "west:9092", groupId: mirror, configStorageTopic: configs, statusStorageTopic: statuses, offsetStorageTopic: offsets}
      mirrors: [{source: {alias: east, bootstrapServers: "east:9092"}}]
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}}

- kind: kafkabridges.kafka.strimzi.io
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaBridge
    spec: {replicas: 2, bootstrapServers: "kafka:9092"}
  asleep: {spec: {replicas: 0}}
  ready: {status: {replicas: 2, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}}

- kind: kafkaconnectors.kafka.strimzi.io
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    spec: {class: org.apache.kafka.connect.file.FileStreamSourceConnector, tasksMax: 2}
  asleep: {spec: {state: stopped}}
  ready: {status: {connectorStatus: {connector: {state: RUNNING}}, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}}

- kind: kafkanodepools.kafka.strimzi.io
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaNodePool
    spec: {replicas: 3, roles: [broker], storage: {type: jbod, volumes: [{id: 0, type: persistent-claim, size: 1Gi}]}}
  asleep: {spec: {replicas: 0}}
  guards:
  - {spec: {storage: {type: ephemeral, volumes: null}}}
  - {spec: {storage: {volumes: [{id: 0, type: persistent-claim, size: 1Gi, deleteClaim: true}]}}}
  skip:
  - {spec: {roles: [controller, broker]}}

- kind: sqlinstances.sql.cnrm.cloud.google.com
  object:
    apiVersion: sql.cnrm.cloud.google.com/v1beta1
    kind: SQLInstance
    spec: {databaseVersion: POSTGRES_17, region: europe-west1, settings: {tier: db-custom-1-3840}}
  asleep: {spec: {settings: {activationPolicy: NEVER}}}
  # The observed generation is above any that the test reaches.
  ready: {status: {observedGeneration: 100, conditions: [{type: Ready, status: "True"}]}}
  skip:
  - {spec: {masterInstanceRef: {name: primary}}}
  - {metadata: {annotations: {cnrm.cloud.google.com/unmanaged: "spec.maintenanceVersion,spec.settings.activationPolicy"}}}

- kind: advancedcronjobs.apps.kruise.io
  crd: {module: github.com/openkruise/kruise@v1.8.3, file: config/crd/bases/apps.kruise.io_advancedcronjobs.yaml}
  object: {apiVersion: apps.kruise.io/v1alpha1, kind: AdvancedCronJob, spec: {schedule: "0 * * * *", startingDeadlineSeconds: 60, template: {}}}
  asleep: {spec: {paused: true}}
  skip:
  - {spec: {startingDeadlineSeconds: null}}
