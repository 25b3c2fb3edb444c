package fakespanner

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"cloud.google.com/go/monitoring/apiv3/v2/monitoringpb"
	"google.golang.org/genproto/googleapis/api/monitoredres"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
)

const (
	// MetricDelay is how long a sample stays invisible.
	MetricDelay = 3 * time.Minute

	pointsPerPage = 6
	lastPage      = "partial"
	bytesOnHDD    = 1 << 40
)

var filterTerm = regexp.MustCompile(`^([a-z_.]+)="([^"\\]*)"$`)

type metricService struct {
	monitoringpb.UnimplementedMetricServiceServer
	*Server
}

type sample struct {
	region string // "" when regions are summed
	at     time.Time
	value  *monitoringpb.TypedValue
}

// ListTimeSeries pages by points, so one series may span pages.
func (s *metricService) ListTimeSeries(ctx context.Context, request *monitoringpb.ListTimeSeriesRequest) (*monitoringpb.ListTimeSeriesResponse, error) {
	filter := map[string]string{}
	for term := range strings.SplitSeq(request.GetFilter(), " AND ") {
		match := filterTerm.FindStringSubmatch(term)
		if match == nil {
			return nil, status.Errorf(codes.InvalidArgument, "cannot parse %q", term)
		}
		filter[match[1]] = match[2]
	}
	if a := request.GetAggregation(); a.GetAlignmentPeriod().AsDuration() != time.Minute ||
		a.GetPerSeriesAligner() == monitoringpb.Aggregation_ALIGN_NONE || a.GetCrossSeriesReducer() != monitoringpb.Aggregation_REDUCE_SUM {
		return nil, status.Error(codes.InvalidArgument, "the fake only sums series that are aligned to 60s")
	}

	reply := &monitoringpb.ListTimeSeriesResponse{}
	if request.GetPageToken() == lastPage {
		reply.ExecutionErrors = append(reply.ExecutionErrors, status.New(codes.Unavailable, "a region did not answer").Proto())
		return reply, nil
	}
	i, err := s.find(ctx, request.GetName()+"/instances/"+filter["resource.labels.instance_id"], Read)
	if status.Code(err) == codes.NotFound {
		return reply, nil // a wrong ID looks like silence
	} else if err != nil {
		return nil, err
	}
	var samples []sample
	samples, reply.NextPageToken = page(i.samples(request, filter, s.clock.Now()), request.GetPageToken(), pointsPerPage)
	if i.Partial && reply.NextPageToken == "" {
		reply.NextPageToken = lastPage
	}
	for n, sample := range samples {
		if n == 0 || sample.region != samples[n-1].region {
			reply.TimeSeries = append(reply.TimeSeries, &monitoringpb.TimeSeries{
				Resource: &monitoredres.MonitoredResource{Type: "spanner_instance", Labels: map[string]string{"location": sample.region}},
			})
		}
		series := reply.TimeSeries[len(reply.TimeSeries)-1]
		series.Points = append(series.Points, &monitoringpb.Point{
			Interval: &monitoringpb.TimeInterval{EndTime: timestamppb.New(sample.at)},
			Value:    sample.value,
		})
	}
	return reply, nil
}

// samples returns the visible samples by region, newest first.
func (i *instance) samples(request *monitoringpb.ListTimeSeriesRequest, filter map[string]string, now time.Time) (samples []sample) {
	byRegion := slices.Contains(request.GetAggregation().GetGroupByFields(), "resource.location")
	from, until := request.GetInterval().GetStartTime().AsTime(), request.GetInterval().GetEndTime().AsTime()
	for at := until.Truncate(time.Minute); at.After(from); at = at.Add(-time.Minute) {
		if now.Sub(at) < MetricDelay {
			continue
		}
		sums := map[string]float64{}
		for region, used := range i.used(filter, at) {
			if !byRegion {
				region = ""
			}
			sums[region] += used
		}
		for region, sum := range sums {
			samples = append(samples, sample{region, at, i.value(filter, sum, at)})
		}
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return strings.Compare(a.region, b.region) })
	return samples
}

// value is a number of bytes, or else a fraction of the size a minute earlier.
func (i *instance) value(filter map[string]string, used float64, at time.Time) *monitoringpb.TypedValue {
	if strings.HasSuffix(filter["metric.type"], "_bytes") {
		return &monitoringpb.TypedValue{Value: &monitoringpb.TypedValue_Int64Value{Int64Value: int64(used)}}
	}
	return &monitoringpb.TypedValue{Value: &monitoringpb.TypedValue_DoubleValue{DoubleValue: used / float64(i.sizeAt(at.Add(-time.Minute)))}}
}

// used returns each region's use of a metric, in processing units or bytes.
func (i *instance) used(filter map[string]string, at time.Time) map[string]float64 {
	metric := strings.TrimPrefix(filter["metric.type"], "spanner.googleapis.com/instance/")
	switch {
	case metric == "storage/utilization" && !i.NoStorageMetric:
		return map[string]float64{"us-east1": i.Stored}
	case metric == "disk_load" && i.DiskLoad > 0 && !i.NoDiskLoadMetric:
		return map[string]float64{"us-east1": i.DiskLoad}
	case metric == "storage/used_bytes" && filter["metric.labels.storage_class"] == "hdd" && i.DiskLoad > 0:
		return map[string]float64{"us-east1": bytesOnHDD}
	case i.Load == nil || metric != "cpu/utilization" && metric != "cpu/utilization_by_priority":
		return nil
	}
	used := map[string]float64{}
	for region, load := range i.Load(at) {
		used[region] = load.High
		if filter["metric.labels.priority"] != "high" {
			used[region] += load.Low
		}
	}
	return used
}
