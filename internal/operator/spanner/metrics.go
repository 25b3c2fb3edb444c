package spanner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cloud.google.com/go/monitoring/apiv3/v2/monitoringpb"
	"github.com/samber/lo"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"tidetable.dev/tidetable/internal/engine/sizing"
)

// metric is the part of a Monitoring filter that picks what to read.
type metric string

const (
	highPriorityCPU metric = `metric.type="spanner.googleapis.com/instance/cpu/utilization_by_priority" AND metric.labels.priority="high"`
	totalCPU        metric = `metric.type="spanner.googleapis.com/instance/cpu/utilization"`
	storage         metric = `metric.type="spanner.googleapis.com/instance/storage/utilization"`
	diskLoad        metric = `metric.type="spanner.googleapis.com/instance/disk_load"`
	bytesOnHDD      metric = `metric.type="spanner.googleapis.com/instance/storage/used_bytes" AND metric.labels.storage_class="hdd"`
)

// readCPU fills in the CPU that the policy has targets for.
func (c *instanceClient) readCPU(ctx context.Context, policy *sizing.Policy, in *sizing.Instance, now time.Time) (err error) {
	if policy.HighPriority > 0 {
		in.HighPriority, err = c.read(ctx, highPriorityCPU, in.Resized, now)
	}
	if policy.Total > 0 && err == nil {
		in.Total, err = c.read(ctx, totalCPU, in.Resized, now)
	}
	return err
}

// readFloors fills in storage and disk load, which limit a shrink.
func (c *instanceClient) readFloors(ctx context.Context, in *sizing.Instance, now time.Time) (err error) {
	if in.Storage, err = c.read(ctx, storage, in.Resized, now); !in.Storage.Known {
		return err
	}
	if in.DiskLoad, err = c.read(ctx, diskLoad, in.Resized, now); in.DiskLoad.Known || err != nil {
		return err
	}
	// Disk load may have no samples because nothing is on HDD. Monitoring has just shown storage, so silence here means that.
	regions, complete, err := c.list(ctx, bytesOnHDD, now)
	onHDD := slices.ContainsFunc(lo.Flatten(lo.Values(regions)), func(p sizing.Point) bool { return p.Value > 0 })
	in.DiskLoad.Known = complete && !onHDD
	return err
}

// read returns a utilization, which is unknown after an error and on an empty or partial reply.
func (c *instanceClient) read(ctx context.Context, m metric, resized, now time.Time) (sizing.Reading, error) {
	regions, _, err := c.list(ctx, m, now)
	return sizing.Read(regions, resized, now), err
}

// list returns each region's recent points, or none unless the reply is complete.
func (c *instanceClient) list(ctx context.Context, m metric, now time.Time) (regions map[string][]sizing.Point, complete bool, err error) {
	found := c.metrics.ListTimeSeries(ctx, &monitoringpb.ListTimeSeriesRequest{
		Name: "projects/" + c.ProjectID,
		Filter: fmt.Sprintf(`%s AND resource.type="spanner_instance" AND resource.labels.project_id=%q AND resource.labels.instance_id=%q`,
			m, c.ProjectID, c.InstanceID),
		Interval: &monitoringpb.TimeInterval{StartTime: timestamppb.New(now.Add(-sizing.Lookback)), EndTime: timestamppb.New(now)},
		// Each region has the instance's whole capacity, so databases are summed and regions are not.
		Aggregation: &monitoringpb.Aggregation{
			AlignmentPeriod:    durationpb.New(sizing.Period),
			PerSeriesAligner:   monitoringpb.Aggregation_ALIGN_MAX,
			CrossSeriesReducer: monitoringpb.Aggregation_REDUCE_SUM,
			GroupByFields:      []string{"resource.location"},
		},
		View: monitoringpb.ListTimeSeriesRequest_FULL,
	}, c.options...)

	regions = map[string][]sizing.Point{}
	for series, err := range found.All() {
		if errors.Is(err, errPartial) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
		region := series.GetResource().GetLabels()["location"]
		regions[region] = append(regions[region], pointsOf(series)...)
	}
	return regions, true, nil
}

var errPartial = errors.New("the reply is partial")

// refusePartial is an interceptor because the client's iterator skips pages without a series, and their errors.
func refusePartial(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if page, ok := reply.(*monitoringpb.ListTimeSeriesResponse); ok && len(page.GetExecutionErrors()) > 0 {
		return errPartial
	}
	return err
}

func pointsOf(series *monitoringpb.TimeSeries) (points []sizing.Point) {
	for _, point := range series.GetPoints() {
		end := point.GetInterval().GetEndTime().AsTime()
		switch value := point.GetValue().GetValue().(type) {
		case *monitoringpb.TypedValue_DoubleValue:
			points = append(points, sizing.Point{End: end, Value: value.DoubleValue})
		case *monitoringpb.TypedValue_Int64Value:
			points = append(points, sizing.Point{End: end, Value: float64(value.Int64Value)})
		}
	}
	return points
}
