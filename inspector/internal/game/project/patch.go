package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Each play has its own tested patch, but the user wants one diff. A fix for one level can break another level, so the
// shared diff is tested on every play.

// prover tests a patch on one play. The result has an empty Diff if the patch is rejected for that play.
type prover func(play int, patch lines.Patch) (*check.Patch, error)

// shareOnePatch chooses the patch that suits every play and leaves the fewest faults. Each result with a verdict gets
// that diff, with its own test result. If no patch suits every play, no result keeps a diff.
func shareOnePatch(results []summary.Check, prove prover) error {
	var best []*check.Patch
	var refusal string
	for _, candidate := range candidatesOf(results) {
		proofs, why, err := proveOnAll(results, candidate, prove)
		switch {
		case err != nil:
			return err
		case why != "" && refusal == "":
			refusal = why
		case why == "" && (best == nil || faultsLeft(proofs) < faultsLeft(best)):
			best = proofs
		}
		if best != nil && faultsLeft(best) == 0 {
			break
		}
	}
	for i, r := range results {
		switch {
		case best != nil:
			results[i].Patch = best[i]
		case r.Patch != nil && r.Patch.Diff != "":
			results[i].Patch = &check.Patch{Verdict: check.Unknown, Text: refusal}
		}
	}
	return nil
}

// candidatesOf lists the patches to try: first all the plays' patches merged, and then each one alone.
func candidatesOf(results []summary.Check) []lines.Patch {
	var own []lines.Patch
	for _, r := range results {
		if r.Patch != nil && r.Patch.Diff != "" {
			own = append(own, r.Patch.Proved)
		}
	}
	var distinct []lines.Patch
	for _, patch := range slices.Concat([]lines.Patch{lines.Join(own)}, own) {
		if patch.Diff != "" && !slices.ContainsFunc(distinct, func(known lines.Patch) bool { return known.Diff == patch.Diff }) {
			distinct = append(distinct, patch)
		}
	}
	return distinct
}

// proveOnAll tests a patch on every play. A play with an Unknown verdict is skipped, and its proof is nil. If a play
// rejects the patch, proveOnAll stops and returns the reason.
func proveOnAll(results []summary.Check, patch lines.Patch, prove prover) (proofs []*check.Patch, refusal string, err error) {
	proofs = make([]*check.Patch, len(results))
	for i, r := range results {
		switch {
		case r.Verdict == check.Unknown:
		case r.Patch != nil && r.Patch.Diff == patch.Diff:
			proofs[i] = r.Patch
		default:
			if proofs[i], err = prove(i, patch); err != nil {
				return nil, "", err
			}
			if proofs[i].Diff == "" {
				return nil, fmt.Sprintf(`No patch suits every play. In "%s": %s`, r.Play, proofs[i].Text), nil
			}
		}
	}
	return proofs, "", nil
}

// faultsLeft counts the faulty lines that remain, plus one for each play that still fails.
func faultsLeft(proofs []*check.Patch) (count int) {
	for _, proof := range proofs {
		if proof != nil && proof.Verdict != check.Same {
			count += 1 + len(proof.Left)
		}
	}
	return count
}

// WholePatch merges the plays' results, for writing their shared patch. It returns the first failing play's result,
// with the lines and the patch's test results from all the plays.
func WholePatch(results []summary.Check) summary.Check {
	whole := results[max(slices.IndexFunc(results, func(r summary.Check) bool { return !r.Passes() }), 0)]
	if len(results) == 1 {
		return whole
	}
	whole.Lines = nil
	whole.Patch = nil
	var patch check.Patch
	var texts []string
	namesByText := map[string][]string{}
	for _, r := range results {
		whole.Lines = append(whole.Lines, r.LinesToChange()...)
		if r.Patch == nil {
			continue
		}
		whole.Patch = &patch
		patch.Diff = r.Patch.Diff
		for _, line := range r.Patch.Left {
			if !slices.ContainsFunc(patch.Left, func(known lines.Line) bool { return known.Where() == line.Where() }) {
				patch.Left = append(patch.Left, line)
			}
		}
		if namesByText[r.Patch.Text] == nil {
			texts = append(texts, r.Patch.Text)
		}
		namesByText[r.Patch.Text] = append(namesByText[r.Patch.Text], `"`+r.Play+`"`)
	}
	for i, text := range texts {
		texts[i] = fmt.Sprintf("For %s: %s", strings.Join(namesByText[text], ", "), text)
	}
	patch.Text = strings.Join(texts, " ")
	return whole
}
