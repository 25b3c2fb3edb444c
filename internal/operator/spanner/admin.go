package spanner

import (
	"context"
	"slices"

	"cloud.google.com/go/iam/apiv1/iampb"
	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/sizing"
)

// The IAM permissions behind the calls.
const (
	permissionGet     = "spanner.instances.get"
	permissionUpdate  = "spanner.instances.update"
	permissionPoll    = "spanner.instanceOperations.get"
	permissionMetrics = "monitoring.timeSeries.list"
)

const limitsPath = "autoscaling_config.autoscaling_limits."

func (c *instanceClient) instance(ctx context.Context) (*instancepb.Instance, error) {
	return c.admin.GetInstance(ctx, &instancepb.GetInstanceRequest{Name: c.name()}, c.options...)
}

// readOnly reports whether Google says that the identity may not update the instance.
func (c *instanceClient) readOnly(ctx context.Context) (bool, error) {
	granted, err := c.admin.TestIamPermissions(ctx,
		&iampb.TestIamPermissionsRequest{Resource: c.name(), Permissions: []string{permissionUpdate}}, c.options...)
	return err == nil && !slices.Contains(granted.GetPermissions(), permissionUpdate), err
}

// update starts an operation and returns its name.
func (c *instanceClient) update(ctx context.Context, request *instancepb.UpdateInstanceRequest) (string, error) {
	request.Instance.Name = c.name()
	operation, err := c.admin.UpdateInstance(ctx, request, c.options...)
	if err != nil {
		return "", err
	}
	return operation.Name(), nil
}

// operation falls back on the list, which takes another permission.
func (c *instanceClient) operation(ctx context.Context, name string) (*longrunningpb.Operation, error) {
	operation, err := c.admin.GetOperation(ctx, &longrunningpb.GetOperationRequest{Name: name}, c.options...)
	if status.Code(err) == codes.PermissionDenied {
		if listed, _ := c.findOperation(ctx, func(o *longrunningpb.Operation) bool { return o.GetName() == name }); listed != nil {
			return listed, nil
		}
	}
	return operation, err
}

// runningUpdate returns the instance's unfinished update, whoever started it, or nil.
func (c *instanceClient) runningUpdate(ctx context.Context) (*longrunningpb.Operation, error) {
	return c.findOperation(ctx, func(o *longrunningpb.Operation) bool { return !o.GetDone() && updateMetadata(o) != nil })
}

// findOperation returns the first of the instance's operations that matches, or nil.
func (c *instanceClient) findOperation(ctx context.Context, matches func(*longrunningpb.Operation) bool) (*longrunningpb.Operation, error) {
	request := &longrunningpb.ListOperationsRequest{Name: c.name() + "/operations"}
	for operation, err := range c.admin.ListOperations(ctx, request, c.options...).All() {
		if err != nil {
			return nil, err
		}
		if matches(operation) {
			return operation, nil
		}
	}
	return nil, nil
}

// updateMetadata is nil for an operation of another kind.
func updateMetadata(operation *longrunningpb.Operation) *instancepb.UpdateInstanceMetadata {
	metadata := &instancepb.UpdateInstanceMetadata{}
	if operation.GetMetadata().UnmarshalTo(metadata) != nil {
		return nil
	}
	return metadata
}

func setSize(units int32) *instancepb.UpdateInstanceRequest {
	return &instancepb.UpdateInstanceRequest{
		Instance:  &instancepb.Instance{ProcessingUnits: units},
		FieldMask: &fieldmaskpb.FieldMask{Paths: []string{"processing_units"}},
	}
}

// setLimits masks the two limits alone, in the unit that the instance uses, so that the managed autoscaler
// keeps its targets.
func setLimits(present *instancepb.AutoscalingConfig_AutoscalingLimits, limits sizing.Limits) *instancepb.UpdateInstanceRequest {
	unit, wanted := "processing_units", &instancepb.AutoscalingConfig_AutoscalingLimits{
		MinLimit: &instancepb.AutoscalingConfig_AutoscalingLimits_MinProcessingUnits{MinProcessingUnits: limits.Min},
		MaxLimit: &instancepb.AutoscalingConfig_AutoscalingLimits_MaxProcessingUnits{MaxProcessingUnits: limits.Max},
	}
	if present.GetMinNodes() > 0 {
		unit = "nodes"
		wanted.MinLimit = &instancepb.AutoscalingConfig_AutoscalingLimits_MinNodes{MinNodes: limits.Min / v1alpha1.NodeProcessingUnits}
		wanted.MaxLimit = &instancepb.AutoscalingConfig_AutoscalingLimits_MaxNodes{MaxNodes: limits.Max / v1alpha1.NodeProcessingUnits}
	}
	return &instancepb.UpdateInstanceRequest{
		Instance:  &instancepb.Instance{AutoscalingConfig: &instancepb.AutoscalingConfig{AutoscalingLimits: wanted}},
		FieldMask: &fieldmaskpb.FieldMask{Paths: []string{limitsPath + "min_" + unit, limitsPath + "max_" + unit}},
	}
}

func limitsOf(limits *instancepb.AutoscalingConfig_AutoscalingLimits) sizing.Limits {
	return sizing.Limits{
		Min: units(limits.GetMinProcessingUnits(), limits.GetMinNodes()),
		Max: units(limits.GetMaxProcessingUnits(), limits.GetMaxNodes()),
	}
}

func sizeOf(instance *instancepb.Instance) int32 {
	return units(instance.GetProcessingUnits(), instance.GetNodeCount())
}

// units reads a size that Google gives in either unit.
func units(processingUnits, nodes int32) int32 {
	if processingUnits > 0 {
		return processingUnits
	}
	return nodes * v1alpha1.NodeProcessingUnits
}
