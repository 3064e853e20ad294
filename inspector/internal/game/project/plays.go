package project

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/presets/textfile"
)

var (
	// sharedKeys may also appear at the top of the file, as defaults for every play.
	sharedKeys = []string{"size", "seed", "displays", "start", "duration"}
	playKeys   = slices.Concat([]string{"name", "input", "storage", "from", "until"}, sharedKeys)
)

func (p *Project) readPlays(ctx context.Context, entries, sharedFields []textfile.Field) error {
	shared := game.DefaultPlay()
	for _, f := range sharedFields {
		if err := p.readSetting(f, &shared); err != nil {
			return err
		}
	}
	if len(entries) == 0 {
		p.Plays = []Play{{Play: shared}}
	}
	firstLines := map[string]int{}
	for i, entry := range entries {
		play := Play{Play: shared, Name: fmt.Sprint("play ", i+1)}
		if err := p.readPlay(ctx, entry, &play); err != nil {
			return err
		}
		if line, isTaken := firstLines[play.Name]; isTaken {
			return entry.Errorf("the play at line %d is also named %.60q; give each a name of its own", line, play.Name)
		}
		firstLines[play.Name] = entry.Line()
		p.Plays = append(p.Plays, play)
	}
	return nil
}

func (p *Project) readPlay(ctx context.Context, entry textfile.Field, play *Play) error {
	// Read the input first, so that a size key overrides a recording's own size.
	err := entry.Each(func(f textfile.Field) error {
		if f.Key != "input" {
			return nil
		}
		return p.readInput(ctx, f, play)
	})
	if err != nil {
		return err
	}
	var keys []string
	err = entry.Each(func(f textfile.Field) (err error) {
		keys = append(keys, f.Key)
		switch f.Key {
		case "input":
		case "name":
			play.Name, err = textOf(f, `"first level"`)
		case "from":
			play.From, err = timeOf(f)
		case "until":
			play.Until, err = timeOf(f)
		default:
			err = p.readSetting(f, &play.Play)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case !slices.Contains(keys, "from") && !slices.Contains(keys, "until"):
		return nil
	case play.Until <= play.From:
		return entry.Errorf(`until must be later than from, as in from = "5s" and until = "20s"`)
	case slices.Contains(keys, "start"):
		return entry.Errorf("a play cannot have start as well as from or until; remove start")
	case play.Script == nil:
		return entry.Errorf(`from and until need an input, as a play with none is explored; for no keys at all, write input = ""`)
	}
	if err := play.Validate(); err != nil {
		return entry.Errorf("%w", err)
	}
	return nil
}

func (p *Project) readInput(ctx context.Context, f textfile.Field, play *Play) error {
	text, isText := f.Value.(string)
	if !isText {
		return f.Errorf(`input takes a script or a file's name in quotes, such as "0.5s press Space; 1s down ArrowRight"`)
	}
	input, err := game.ReadInput(ctx, text, p.folder())
	if err == nil && p.Page == "" {
		err = native.CheckScript(input.Script)
	}
	if err != nil {
		return f.Errorf("input: %w", err)
	}
	if input.Warning != "" {
		p.Warnings = append(p.Warnings, input.Warning)
	}
	play.Play = play.With(input)
	play.InputFile = input.File
	return nil
}

// readSetting reads storage, or one of the sharedKeys.
func (p *Project) readSetting(f textfile.Field, play *game.Play) (err error) {
	if p.Page == "" && (f.Key == "storage" || f.Key == "size") {
		return onlyForPages(f)
	}
	switch f.Key {
	case "storage":
		play.Storage, err = storageOf(f)
	case "size":
		text, _ := f.Value.(string)
		if play.Width, play.Height, err = game.ParseSize(text); err != nil {
			return f.Errorf("size: %w", err)
		}
	case "seed":
		seed, isWhole := f.Value.(int64)
		if !isWhole {
			return f.Errorf("seed must be a whole number, with no quotes")
		}
		play.Seed = seed
	case "displays":
		play.Displays, err = ratesOf(f)
	case "start":
		play.Start, err = timeOf(f)
	case "duration":
		play.Duration, err = timeOf(f)
	default:
		return unknownKey(f, "a [[play]]", playKeys)
	}
	if err != nil {
		return err
	}
	// readPlay validates from and until later, when it has read both.
	settings := *play
	settings.From, settings.Until = 0, 0
	if err := settings.Validate(); err != nil {
		return f.Errorf("%w", err)
	}
	return nil
}

// storageOf reads a storage table, and keeps the spelling of each key. Numbers and booleans become text, as they do in
// localStorage.
func storageOf(f textfile.Field) (map[string]string, error) {
	values, isTable := f.Value.(map[string]any)
	if !isTable {
		return nil, f.Errorf(`storage must be a table, such as { tutorialDone = "true" }`)
	}
	storage := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		entry := f
		entry.Value = values[key]
		text, err := entry.Text()
		if err != nil {
			return nil, f.Errorf(`storage: %.40q must be text. Put JSON in single quotes, as in save = '{"level": 2}', and a key with a dot in double quotes`, key)
		}
		storage[key] = text
	}
	return storage, nil
}

func ratesOf(f textfile.Field) (rates []float64, err error) {
	texts, err := f.Texts()
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		rate, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, f.Errorf("displays must be a list of rates in Hz, such as [30, 144]")
		}
		rates = append(rates, rate)
	}
	return rates, nil
}

func timeOf(f textfile.Field) (time.Duration, error) {
	text, _ := f.Value.(string)
	length, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || length < 0 {
		return 0, f.Errorf(`%s must be a time with its unit, in quotes, such as "2.5s"`, f.Key)
	}
	return length, nil
}
