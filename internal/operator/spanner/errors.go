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

// severity is what an error means for its object. The order matters.
type severity int

const (
	transient    severity = iota // may go away by itself
	stalled                      // needs a person
	unauthorized                 // needs a person, and sets Authorized to false, so that a duplicate may act
)

// conditionError is an error with the reason and the message for a condition.
type conditionError struct {
	severity severity
	reason   string
	message  string
	cause    error // Google's answer, if an update failed
}

func (e *conditionError) Error() string { return e.message }

func conditionErrorf(severity severity, reason, format string, args ...any) *conditionError {
	return &conditionError{severity: severity, reason: reason, message: fmt.Sprintf(format, args...)}
}

// keepAuthorized makes an error stall its object at most.
func (e *conditionError) keepAuthorized() *conditionError {
	e.severity = min(e.severity, stalled)
	return e
}

// asConditionError reads any other error as a transient one.
func asConditionError(err error) *conditionError {
	if e, ok := errors.AsType[*conditionError](err); ok {
		return e
	}
	return conditionErrorf(transient, reasonUnavailable, "%v", err)
}

// callError explains a failed call to Google that needs an IAM permission.
func callError(err error, permission string) *conditionError {
	cause := status.Convert(err).Message()
	switch status.Code(err) {
	case codes.PermissionDenied:
		return conditionErrorf(unauthorized, reasonPermissionDenied, "the account needs %s: %s", permission, cause)
	case codes.Unauthenticated:
		return conditionErrorf(unauthorized, reasonCredentialsRejected, "Google does not accept the credentials: %s", cause)
	case codes.NotFound:
		return conditionErrorf(unauthorized, reasonInstanceNotFound, "spec.instance: %s", cause)
	case codes.ResourceExhausted:
		return conditionErrorf(transient, reasonQuotaExceeded, "%s is over a quota: %s", permission, cause)
	case codes.InvalidArgument, codes.FailedPrecondition, codes.OutOfRange, codes.Unimplemented:
		return conditionErrorf(transient, reasonRejected, "Google rejected %s: %s", permission, cause)
	}
	return conditionErrorf(transient, reasonUnavailable, "%s failed: %s", permission, cause)
}

// metricsError explains a failed read of metrics, if there was one. An object without metrics still enforces its min,
// so no duplicate may take over.
func metricsError(err error) error {
	if err == nil {
		return nil
	}
	return callError(err, permissionMetrics).keepAuthorized()
}
