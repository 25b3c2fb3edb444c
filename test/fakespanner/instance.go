package fakespanner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Instance describes an instance and how it behaves.
type Instance struct {
	Project, ID string
	Size        int32 // in processing units, at first
	Free        bool
	Creating    bool
	Autoscaling *instancepb.AutoscalingConfig

	// Quota is the largest size that the project's node quota leaves room for; 0 is any.
	Quota int32
	// ResizeTime is how long an update takes.
	ResizeTime time.Duration
	// Deliver decides how a resize ends; nil delivers what was asked for.
	Deliver func(asked int32) (int32, error)
	// Access says what a bearer token may do; nil lets anyone do anything.
	Access func(token string) Access

	// Load is the CPU in use in each region; nil, or a region left out, has no sample at that time.
	Load func(at time.Time) map[string]Load
	// Stored is the data held, as the processing units whose storage limit it would fill.
	Stored float64
	// NoStorageMetric leaves storage without samples.
	NoStorageMetric bool
	// DiskLoad is the processing units whose HDD disk load it would fill. At 0 nothing is on HDD, and there are no samples.
	DiskLoad float64
	// NoDiskLoadMetric leaves disk load without samples, though there is data on HDD.
	NoDiskLoadMetric bool
	// Partial ends each Monitoring reply with a page that holds only an execution error.
	Partial bool
}

// Load is CPU, as the processing units that it would keep fully busy.
type Load struct{ High, Low float64 }

// Access is what a caller may do with an instance.
type Access int

// The levels of Access.
const (
	None Access = iota
	Read
	Write
)

// Update is an accepted UpdateInstance.
type Update struct {
	At   time.Time
	Size int32 // 0 for a change of limits
}

type instance struct {
	Instance
	sizes      []Update // each size and when it took effect
	operations []*operation
}

type operation struct {
	Update
	name    string
	end     time.Time
	goal    *instancepb.Instance
	done    bool
	failure error
}

func (i *instance) name() string { return "projects/" + i.Project + "/instances/" + i.ID }

// Add creates an instance.
func (s *Server) Add(spec Instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := &instance{Instance: spec, sizes: []Update{{Size: spec.Size}}}
	s.instances[i.name()] = i
}

// Edit changes an instance behind its autoscaler's back. A new Size takes effect at once.
func (s *Server) Edit(id string, edit func(*Instance)) {
	s.with(id, func(i *instance) {
		edit(&i.Instance)
		i.resize(i.Size, s.clock.Now())
	})
}

// Get returns an instance as it is now.
func (s *Server) Get(id string) (now Instance) {
	s.with(id, func(i *instance) { now = i.Instance })
	return now
}

// Updates returns the updates that an instance has accepted.
func (s *Server) Updates(id string) (updates []Update) {
	s.with(id, func(i *instance) {
		for _, op := range i.operations {
			updates = append(updates, op.Update)
		}
	})
	return updates
}

func (s *Server) with(id string, use func(*instance)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, i := range s.instances {
		if i.ID == id {
			i.advance(s.clock.Now())
			use(i)
			return
		}
	}
	s.t.Fatalf("the fake has no instance %s", id)
}

// find returns an instance, brought up to the present, if the caller has the access.
func (s *Server) find(ctx context.Context, name string, needed Access) (*instance, error) {
	i := s.instances[name]
	if i == nil {
		return nil, status.Errorf(codes.NotFound, "no instance %s", name)
	}
	if i.Access != nil && i.Access(tokenOf(ctx)) < needed {
		return nil, status.Errorf(codes.PermissionDenied, "the caller lacks a permission on %s", name)
	}
	i.advance(s.clock.Now())
	return i, nil
}

func (i *instance) running() *operation {
	if n := len(i.operations); n > 0 && !i.operations[n-1].done {
		return i.operations[n-1]
	}
	return nil
}

func (i *instance) start(goal *instancepb.Instance, size int32, now time.Time) *operation {
	op := &operation{
		Update: Update{At: now, Size: size}, goal: goal, end: now.Add(i.ResizeTime),
		name: fmt.Sprintf("%s/operations/%d", i.name(), len(i.operations)+1),
	}
	i.operations = append(i.operations, op)
	return op
}

// advance ends the running operation if its time has come. New limits move the size into them.
func (i *instance) advance(now time.Time) {
	op := i.running()
	if op == nil || now.Before(op.end) {
		return
	}
	op.done = true
	size := op.Size
	if op.goal.GetAutoscalingConfig() != nil {
		i.Autoscaling = op.goal.GetAutoscalingConfig()
		least, most := limitsOf(i.Autoscaling)
		size = min(max(i.Size, least), most)
	}
	if i.Deliver != nil {
		size, op.failure = i.Deliver(size)
	}
	if op.failure == nil {
		i.resize(size, op.end)
	}
}

func (i *instance) resize(size int32, at time.Time) {
	i.Size = size
	if i.sizes[len(i.sizes)-1].Size != size {
		i.sizes = append(i.sizes, Update{At: at, Size: size})
	}
}

func (i *instance) sizeAt(t time.Time) int32 {
	for _, change := range slices.Backward(i.sizes) {
		if !change.At.After(t) {
			return change.Size
		}
	}
	return i.Size
}

func (i *instance) proto() *instancepb.Instance {
	message := &instancepb.Instance{
		Name: i.name(), State: instancepb.Instance_READY, InstanceType: instancepb.Instance_PROVISIONED,
		AutoscalingConfig: proto.CloneOf(i.Autoscaling),
	}
	if last := i.sizes[len(i.sizes)-1]; !last.At.IsZero() {
		message.UpdateTime = timestamppb.New(last.At)
	}
	switch {
	case i.Free:
		message.InstanceType = instancepb.Instance_FREE_INSTANCE
	case i.Creating:
		message.State = instancepb.Instance_CREATING
	default:
		message.ProcessingUnits, message.NodeCount = i.Size, i.Size/node
	}
	return message
}
