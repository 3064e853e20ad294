package presets

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets/textfile"
)

// Parse checks a file's content. The name stands at the start of an error.
func Parse(name string, data []byte, params ParamsFunc) (Preset, error) {
	root, err := parseDocument(name, data)
	if err != nil {
		return Preset{}, err
	}
	// A newer file would otherwise be refused for one of its newer keys.
	if err := root.Each(checkVersion); err != nil {
		return Preset{}, err
	}
	var p Preset
	top := newScope(nil)
	err = root.Each(func(f textfile.Field) (err error) {
		switch f.Key {
		case "version":
		case "title":
			p.Title, err = f.Text()
		case "description":
			p.Description, err = f.Text()
		case "lane":
			p.Lanes, err = top.lanes(f)
		case "page":
			p.Pages, err = top.pages(f)
		default:
			err = top.setting(f, "version", "title", "description", "lane", "page")
		}
		return err
	})
	if err == nil && params != nil {
		err = top.checkGames(nil, params)
	}
	if err != nil {
		return Preset{}, err
	}
	p.Settings = top.patch
	return p, nil
}

func decode(name string, data []byte) ([]byte, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: is over 1 MiB, too large for a preset", name)
	}
	return textfile.ToUTF8(data), nil
}

func parseDocument(name string, data []byte) (textfile.Field, error) {
	data, err := decode(name, data)
	if err != nil {
		return textfile.Field{}, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return textfile.Field{}, fmt.Errorf("%s: is empty; a preset needs at least one line, such as fps = 60", name)
	}
	return textfile.ParseTOML(name, data)
}

func checkVersion(f textfile.Field) error {
	if f.Key != "version" {
		return nil
	}
	text, err := f.Text()
	if err != nil {
		return err
	}
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case n == version:
		return nil
	case n > version:
		return f.Errorf("this preset is of version %v, and this loopscope reads version %d; update loopscope", n, version)
	}
	return f.Errorf("version must be %d", version)
}

// scope is the settings of the file, a page or a lane. Parameters depend on
// the scene, so they are checked once every scope has been read.
type scope struct {
	patch    loopcore.Patch
	fields   []textfile.Field // of the scene and the parameters, with patch keys
	children []*scope
}

func newScope(parent *scope) *scope {
	s := &scope{patch: loopcore.Patch{}}
	if parent != nil {
		parent.children = append(parent.children, s)
	}
	return s
}

// setting reads a setting or the params table. Others are the other keys that
// may stand here, for a suggestion.
func (s *scope) setting(f textfile.Field, others ...string) error {
	if f.Key == "params" {
		return f.Each(s.param)
	}
	key, err := loopcore.LookupKey(f.Raw, append(others, "params")...)
	if err != nil {
		return f.Errorf("%w", err)
	}
	text, err := f.Text()
	if err != nil {
		return err
	}
	settings, err := loopcore.Defaults().Apply(loopcore.Patch{key.Name: text})
	if err != nil {
		return f.Errorf("%w", err)
	}
	s.patch[key.Name] = key.Text(settings)
	if key.Name == "scene" {
		s.fields = append(s.fields, f)
	}
	return nil
}

func (s *scope) param(f textfile.Field) (err error) {
	f.Key = loopcore.ParamPrefix + f.Key
	s.patch[f.Key], err = f.Text()
	s.fields = append(s.fields, f)
	return err
}

func (s *scope) lanes(f textfile.Field) ([]Lane, error) {
	var lanes []Lane
	for i, item := range f.Items() {
		if i == MaxLanes {
			return nil, item.Errorf("a preset has at most %d lanes", MaxLanes)
		}
		inner := newScope(s)
		lane := Lane{Settings: inner.patch}
		err := item.Each(func(f textfile.Field) (err error) {
			if f.Key == "title" {
				lane.Title, err = f.Text()
				return err
			}
			if key, err := loopcore.LookupKey(f.Key); err == nil && !key.AppliesTo(loopcore.InLane) {
				return f.Errorf("all lanes share one %s; set it above the first lane", f.Key)
			}
			return inner.setting(f, "title")
		})
		if err != nil {
			return nil, err
		}
		lanes = append(lanes, lane)
	}
	return lanes, nil
}

// checkGames checks the scene and the parameters of this scope and of those in it.
func (s *scope) checkGames(inherited loopcore.Patch, paramsOf ParamsFunc) error {
	patch := inherited.With(s.patch)
	settings, err := loopcore.Defaults().Apply(patch)
	if err != nil {
		return err
	}
	params, sceneErr := paramsOf(settings)
	for _, f := range s.fields {
		switch {
		case f.Key == "scene" && sceneErr != nil:
			return f.Errorf("%w", sceneErr)
		case f.Key == "scene" || sceneErr != nil:
		default:
			param := loopcore.Patch{f.Key: s.patch[f.Key]}
			if err := param.Check(params); err != nil {
				return f.Errorf("%w%s", err, misplaced(f.Raw))
			}
		}
	}
	for _, child := range s.children {
		if err := child.checkGames(patch, paramsOf); err != nil {
			return err
		}
	}
	return nil
}

// misplaced explains the usual slip: a setting added at the end of the file,
// where TOML counts it as part of the last table.
func misplaced(name string) string {
	if key, err := loopcore.LookupKey(name); err == nil {
		return "; to set " + key.Name + ", move this line above [params]"
	}
	return ""
}
