// Package fakespanner is Cloud Spanner's instance admin API and Cloud Monitoring on loopback, with the rules that Google
// documents. It is for tests: Google's own emulator cannot resize.
package fakespanner

import (
	"cmp"
	"context"
	"net"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/monitoring/apiv3/v2/monitoringpb"
	"cloud.google.com/go/spanner/admin/instance/apiv1/instancepb"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"k8s.io/utils/clock"
)

// Server serves both APIs at Address.
type Server struct {
	Address string

	t     testing.TB
	clock clock.PassiveClock

	mu        sync.Mutex
	instances map[string]*instance
	hooks     map[string]Hook
	calls     []Call
}

// Call is one request as it arrived.
type Call struct {
	Method string // such as GetInstance
	Token  string // the bearer token, if any
	At     time.Time
}

// Hook stands in front of a method. It may fail before or after it calls serve, or never call it.
type Hook func(ctx context.Context, serve func() error) error

// Failing is a Hook that refuses every call.
func Failing(code codes.Code) Hook {
	return func(context.Context, func() error) error { return status.Error(code, "the fake was told to fail") }
}

// RateLimited is a Hook that refuses every call as one too many. The code is that of the node quota; the reason is not.
func RateLimited(context.Context, func() error) error {
	refusal, err := status.New(codes.ResourceExhausted, "too many requests a minute").
		WithDetails(&errdetails.ErrorInfo{Reason: "RATE_LIMIT_EXCEEDED", Domain: "googleapis.com"})
	return cmp.Or(err, refusal.Err())
}

// Start runs a server until the test ends. A call without a deadline of at most a minute fails the test.
func Start(t testing.TB, clock clock.PassiveClock, options ...grpc.ServerOption) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String(), t: t, clock: clock, instances: map[string]*instance{}, hooks: map[string]Hook{}}
	server := grpc.NewServer(append(options, grpc.UnaryInterceptor(s.intercept), grpc.WaitForHandlers(true))...)
	instancepb.RegisterInstanceAdminServer(server, &adminService{Server: s})
	longrunningpb.RegisterOperationsServer(server, &operationService{Server: s})
	monitoringpb.RegisterMetricServiceServer(server, &metricService{Server: s})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return s
}

// Intercept sets a method's Hook, or with nil removes it.
func (s *Server) Intercept(method string, hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks[method] = hook
}

// Calls returns the requests so far for a method, or for all if it is "", served or not.
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return method != "" && c.Method != method })
}

func (s *Server) intercept(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
	method := path.Base(info.FullMethod)
	if deadline, ok := ctx.Deadline(); !ok || time.Until(deadline) > time.Minute {
		s.t.Errorf("%s was called without a short deadline", method)
	}
	s.mu.Lock()
	s.calls = append(s.calls, Call{Method: method, Token: tokenOf(ctx), At: s.clock.Now()})
	hook := s.hooks[method]
	s.mu.Unlock()

	serve := func() (err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		reply, err = handler(ctx, request)
		return err
	}
	if hook == nil {
		err = serve()
	} else {
		err = hook(ctx, serve)
	}
	return reply, err
}

func tokenOf(ctx context.Context) string {
	return strings.TrimPrefix(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ","), "Bearer ")
}
