package spanner

import (
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The reasons for which an autoscaler cannot do its job.
const (
	reasonInvalid             = "Invalid"
	reasonNotGranted          = "NotGranted"
	reasonSecretForbidden     = "SecretForbidden"
	reasonSecretMissing       = "SecretMissing"
	reasonKeyRefused          = "KeyRefused"
	reasonCredentialsRejected = "CredentialsRejected"
	reasonPermissionDenied    = "PermissionDenied"
	reasonInstanceNotFound    = "InstanceNotFound"
	reasonFreeInstance        = "FreeInstance"
	reasonDuplicate           = "Duplicate"
	reasonCreating            = "InstanceCreating"
	reasonQuotaExceeded       = "QuotaExceeded"
	reasonRejected            = "Rejected"
	reasonResizeFailed        = "ResizeFailed"
	reasonUnavailable         = "Unavailable"
)

// severity is what a fault means for the object that met it.
type severity int

const (
	passing severity = iota // may go away by itself
	stalled                 // needs a person
	barred                  // needs a person, and until then the object has no claim to its instance
)

// fault is an error as the conditions show it.
type fault struct {
	severity severity
	reason   string
	message  string
}

func (f *fault) Error() string { return f.message }

func newFault(severity severity, reason, format string, args ...any) *fault {
	return &fault{severity, reason, fmt.Sprintf(format, args...)}
}

// asFault reads any other error as a passing one.
func asFault(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	return newFault(passing, reasonUnavailable, "%v", err)
}

// callFault explains a failed call to Google that needs an IAM permission.
func callFault(err error, permission string) *fault {
	cause := status.Convert(err).Message()
	switch status.Code(err) {
	case codes.PermissionDenied:
		return newFault(barred, reasonPermissionDenied, "the account needs %s: %s", permission, cause)
	case codes.Unauthenticated:
		return newFault(barred, reasonCredentialsRejected, "Google does not accept the credentials: %s", cause)
	case codes.NotFound:
		return newFault(barred, reasonInstanceNotFound, "spec.instance: %s", cause)
	case codes.ResourceExhausted:
		return newFault(passing, reasonQuotaExceeded, "%s is over a quota: %s", permission, cause)
	case codes.InvalidArgument, codes.FailedPrecondition, codes.OutOfRange, codes.Unimplemented:
		return newFault(passing, reasonRejected, "Google rejected %s: %s", permission, cause)
	}
	return newFault(passing, reasonUnavailable, "%s failed: %s", permission, cause)
}
