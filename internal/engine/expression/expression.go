// Package expression compiles and evaluates the CEL of a TargetKind, within the cost limits of Kubernetes' own rules.
package expression

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/ext"
	"github.com/samber/lo"
)

// The limits are those that kube-apiserver puts on a CRD's validation rule.
const (
	estimatedCostLimit = 10_000_000
	runtimeCostLimit   = 1_000_000
	// assumedSize stands in for the maxItems and maxLength of a schema, which an expression does not have.
	assumedSize = 256
)

var environment = sync.OnceValue(func() *cel.Env {
	return lo.Must(cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings()))
})

// Expression is a test of an object. It is compiled when it is first used, so a kind that has no object costs nothing.
type Expression struct{ program func() (cel.Program, error) }

// New takes the text of an expression in which self is the object.
func New(text string) Expression {
	return Expression{sync.OnceValues(func() (cel.Program, error) { return compile(text) })}
}

// Check says why the expression cannot be used, or is nil.
func (e Expression) Check() error {
	_, err := e.program()
	return err
}

// Eval tests an unstructured object.
func (e Expression) Eval(object map[string]any) (bool, error) {
	program, err := e.program()
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(map[string]any{"self": object})
	if err != nil {
		return false, err
	}
	holds, isBool := result.Value().(bool)
	if !isBool {
		return false, errors.New("it gives neither true nor false")
	}
	return holds, nil
}

func compile(text string) (cel.Program, error) {
	const example = "has(self.spec.ephemeral) && self.spec.ephemeral"
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty; write for example " + example)
	}
	ast, issues := environment().Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s; write CEL in which self is the object, such as %s", first.Location.Column()+1, first.Message, example)
	}
	if output := ast.OutputType(); !output.IsExactType(cel.BoolType) && !output.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it gives a value of type %s, not true or false; write a test, such as %s", output, example)
	}
	cost, err := environment().EstimateCost(ast, sizes{})
	if err != nil {
		return nil, err
	}
	if cost.Max > estimatedCostLimit {
		return nil, fmt.Errorf("its estimated cost, %d, is over the limit of %d; nest fewer loops", cost.Max, estimatedCostLimit)
	}
	return environment().Program(ast, cel.CostLimit(runtimeCostLimit))
}

// sizes tells the estimate how long a list, a map or a string may be.
type sizes struct{}

func (sizes) EstimateSize(checker.AstNode) *checker.SizeEstimate {
	return &checker.SizeEstimate{Max: assumedSize}
}

func (sizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
