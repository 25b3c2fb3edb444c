package fakespanner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cloud.google.com/go/iam/apiv1/iampb"
	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

const node = 1000

type adminService struct {
	instancepb.UnimplementedInstanceAdminServer
	*Server
}

func (s *adminService) GetInstance(ctx context.Context, request *instancepb.GetInstanceRequest) (*instancepb.Instance, error) {
	i, err := s.find(ctx, request.GetName(), Read)
	if err != nil {
		return nil, err
	}
	return i.proto(), nil
}

func (s *adminService) TestIamPermissions(ctx context.Context, request *iampb.TestIamPermissionsRequest) (*iampb.TestIamPermissionsResponse, error) {
	if _, err := s.find(ctx, request.GetResource(), Write); err != nil {
		return &iampb.TestIamPermissionsResponse{}, nil
	}
	return &iampb.TestIamPermissionsResponse{Permissions: request.GetPermissions()}, nil
}

func (s *adminService) UpdateInstance(ctx context.Context, request *instancepb.UpdateInstanceRequest) (*longrunningpb.Operation, error) {
	asked := request.GetInstance()
	i, err := s.find(ctx, asked.GetName(), Write)
	if err != nil {
		return nil, err
	}
	if i.running() != nil || i.Free || i.Creating {
		return nil, status.Error(codes.FailedPrecondition, "the instance cannot be modified now")
	}
	goal := i.proto()
	if paths := request.GetFieldMask().GetPaths(); slices.Equal(paths, []string{"processing_units"}) {
		err = applySize(goal, asked)
	} else {
		err = applyLimits(goal, asked, paths)
	}
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	if float64(goal.GetProcessingUnits()) < i.Stored {
		return nil, status.Error(codes.FailedPrecondition, "the instance stores too much for that size")
	}
	// Under the managed autoscaler it is min that takes capacity at once.
	least, _ := limitsOf(goal.GetAutoscalingConfig())
	if size := max(goal.GetProcessingUnits(), least); i.Quota > 0 && size > max(i.Quota, i.Size) {
		return nil, status.Errorf(codes.ResourceExhausted, "the project has no nodes left for %d processing units", size)
	}
	return i.start(goal, asked.GetProcessingUnits(), s.clock.Now()).proto()
}

func applySize(goal, asked *instancepb.Instance) error {
	switch size := asked.GetProcessingUnits(); {
	case goal.GetAutoscalingConfig() != nil:
		return errors.New("processing_units is output only under autoscaling")
	case asked.GetNodeCount() != 0:
		return errors.New("at most one of node_count and processing_units may be present")
	case size < 100 || size%100 != 0 || size > node && size%node != 0:
		return fmt.Errorf("%d is not a legal size", size)
	}
	goal.ProcessingUnits, goal.NodeCount = asked.GetProcessingUnits(), asked.GetProcessingUnits()/node
	return nil
}

func applyLimits(goal, asked *instancepb.Instance, paths []string) error {
	limits, wanted := goal.GetAutoscalingConfig().GetAutoscalingLimits(), asked.GetAutoscalingConfig().GetAutoscalingLimits()
	if limits == nil || wanted == nil || len(paths) == 0 {
		return fmt.Errorf("the field mask %q does not fit the instance", paths)
	}
	for _, path := range paths {
		switch name := strings.TrimPrefix(path, "autoscaling_config.autoscaling_limits."); {
		case name == "min_nodes" && wanted.GetMinNodes() > 0, name == "min_processing_units" && wanted.GetMinProcessingUnits() > 0:
			limits.MinLimit = wanted.GetMinLimit()
		case name == "max_nodes" && wanted.GetMaxNodes() > 0, name == "max_processing_units" && wanted.GetMaxProcessingUnits() > 0:
			limits.MaxLimit = wanted.GetMaxLimit()
		default:
			return fmt.Errorf("%s is unknown, or has no value", path)
		}
	}
	least, most := limitsOf(goal.GetAutoscalingConfig())
	if (limits.GetMinNodes() > 0) != (limits.GetMaxNodes() > 0) || least%node != 0 || most%node != 0 || most < least || most > 10*least {
		return fmt.Errorf("the limits %v are not whole nodes in one unit, with max from min to 10 times min", limits)
	}
	return nil
}

func limitsOf(config *instancepb.AutoscalingConfig) (least, most int32) {
	limits := config.GetAutoscalingLimits()
	return limits.GetMinProcessingUnits() + node*limits.GetMinNodes(), limits.GetMaxProcessingUnits() + node*limits.GetMaxNodes()
}

func (op *operation) proto() (message *longrunningpb.Operation, err error) {
	message = &longrunningpb.Operation{Name: op.name, Done: op.done}
	metadata := &instancepb.UpdateInstanceMetadata{Instance: op.goal, StartTime: timestamppb.New(op.At)}
	if op.done {
		metadata.EndTime = timestamppb.New(op.end)
		response, err := anypb.New(op.goal)
		if err != nil {
			return nil, err
		}
		message.Result = &longrunningpb.Operation_Response{Response: response}
	}
	if op.failure != nil {
		message.Result = &longrunningpb.Operation_Error{Error: status.Convert(op.failure).Proto()}
	}
	message.Metadata, err = anypb.New(metadata)
	return message, err
}

type operationService struct {
	longrunningpb.UnimplementedOperationsServer
	*Server
}

func (s *operationService) GetOperation(ctx context.Context, request *longrunningpb.GetOperationRequest) (*longrunningpb.Operation, error) {
	name, _, _ := strings.Cut(request.GetName(), "/operations/")
	i, err := s.find(ctx, name, Read)
	if err != nil {
		return nil, err
	}
	for _, op := range i.operations {
		if op.name == request.GetName() {
			return op.proto()
		}
	}
	return nil, status.Errorf(codes.NotFound, "no operation %s", request.GetName())
}

// ListOperations gives one operation a page, oldest first.
func (s *operationService) ListOperations(ctx context.Context, request *longrunningpb.ListOperationsRequest) (*longrunningpb.ListOperationsResponse, error) {
	name, found := strings.CutSuffix(request.GetName(), "/operations")
	if !found {
		return nil, status.Error(codes.InvalidArgument, "the name must end in /operations")
	}
	i, err := s.find(ctx, name, Read)
	if err != nil {
		return nil, err
	}
	reply := &longrunningpb.ListOperationsResponse{}
	var operations []*operation
	operations, reply.NextPageToken = page(i.operations, request.GetPageToken(), 1)
	for _, op := range operations {
		message, err := op.proto()
		if err != nil {
			return nil, err
		}
		reply.Operations = append(reply.Operations, message)
	}
	return reply, nil
}

func page[T any](all []T, token string, size int) (items []T, next string) {
	from, _ := strconv.Atoi(token)
	if from+size < len(all) {
		return all[from : from+size], strconv.Itoa(from + size)
	}
	return all[min(from, len(all)):], ""
}
