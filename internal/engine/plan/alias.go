package plan

// RuleSet is Source.
type RuleSet = Source
