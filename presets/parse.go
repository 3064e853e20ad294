package presets

import (
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// Parse checks a file's content. The name stands at the start of an error.
func Parse(name string, data []byte, params ParamsFunc) (Preset, error) {
	root, err := parseDocument(name, data)
	if err != nil {
		return Preset{}, err
	}
	// A newer file would otherwise be refused for one of its newer keys.
	if err := root.each(checkVersion); err != nil {
		return Preset{}, err
	}
	var p Preset
	top := newScope(nil)
	err = root.each(func(f field) (err error) {
		switch f.key {
		case "version":
		case "title":
			p.Title, err = f.text()
		case "description":
			p.Description, err = f.text()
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

func checkVersion(f field) error {
	if f.key != "version" {
		return nil
	}
	text, err := f.text()
	if err != nil {
		return err
	}
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case n == version:
		return nil
	case n > version:
		return f.errorf("this preset is of version %v, and this loopscope reads version %d; update loopscope", n, version)
	}
	return f.errorf("version must be %d", version)
}

// scope is the settings of the file, a page or a lane. Parameters depend on
// the scene, so they are checked once every scope has been read.
type scope struct {
	patch    loopcore.Patch
	fields   []field // of the scene and the parameters, with patch keys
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
func (s *scope) setting(f field, others ...string) error {
	if f.key == "params" {
		return f.each(s.param)
	}
	key, err := loopcore.LookupKey(f.raw, append(others, "params")...)
	if err != nil {
		return f.errorf("%w", err)
	}
	text, err := f.text()
	if err != nil {
		return err
	}
	settings, err := loopcore.Defaults().Apply(loopcore.Patch{key.Name: text})
	if err != nil {
		return f.errorf("%w", err)
	}
	s.patch[key.Name] = key.Text(settings)
	if key.Name == "scene" {
		s.fields = append(s.fields, f)
	}
	return nil
}

func (s *scope) param(f field) (err error) {
	f.key = loopcore.ParamPrefix + f.key
	s.patch[f.key], err = f.text()
	s.fields = append(s.fields, f)
	return err
}

func (s *scope) lanes(f field) ([]Lane, error) {
	var lanes []Lane
	for i, item := range f.items() {
		if i == MaxLanes {
			return nil, item.errorf("a preset has at most %d lanes", MaxLanes)
		}
		inner := newScope(s)
		lane := Lane{Settings: inner.patch}
		err := item.each(func(f field) (err error) {
			if f.key == "title" {
				lane.Title, err = f.text()
				return err
			}
			if key, err := loopcore.LookupKey(f.key); err == nil && !key.AppliesTo(loopcore.InLane) {
				return f.errorf("all lanes share one %s; set it above the first lane", f.key)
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
		case f.key == "scene" && sceneErr != nil:
			return f.errorf("%w", sceneErr)
		case f.key == "scene" || sceneErr != nil:
		default:
			param := loopcore.Patch{f.key: s.patch[f.key]}
			if err := param.Check(params); err != nil {
				return f.errorf("%w%s", err, misplaced(f.raw))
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
