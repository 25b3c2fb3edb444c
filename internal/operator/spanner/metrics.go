package spanner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cloud.google.com/go/monitoring/apiv3/v2/monitoringpb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"tidetable.dev/tidetable/internal/engine/sizing"
)

// metric is the part of a Monitoring filter that picks one utilization.
type metric string

const (
	highPriorityCPU metric = `metric.type="spanner.googleapis.com/instance/cpu/utilization_by_priority" AND metric.labels.priority="high"`
	totalCPU        metric = `metric.type="spanner.googleapis.com/instance/cpu/utilization"`
	storage         metric = `metric.type="spanner.googleapis.com/instance/storage/utilization"`
)

// read returns a utilization, which is unknown after an error and on an empty or partial reply.
func (c *instanceClient) read(ctx context.Context, m metric, resized, now time.Time) (sizing.Reading, error) {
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

	regions := map[string][]sizing.Point{}
	for series, err := range found.All() {
		if errors.Is(err, errPartial) {
			return sizing.Reading{}, nil
		} else if err != nil {
			return sizing.Reading{}, err
		}
		region := series.GetResource().GetLabels()["location"]
		regions[region] = append(regions[region], pointsOf(series)...)
	}
	return sizing.Read(regions, resized, now), nil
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
		if value, ok := point.GetValue().GetValue().(*monitoringpb.TypedValue_DoubleValue); ok {
			points = append(points, sizing.Point{End: point.GetInterval().GetEndTime().AsTime(), Fraction: value.DoubleValue})
		}
	}
	return points
}
