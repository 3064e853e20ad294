package presets

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets/textfile"
)

// Parse reads and checks a preset from a file's content. Each error starts with name.
func Parse(name string, data []byte, params ParamsFunc) (Preset, error) {
	root, err := parseDocument(name, data)
	if err != nil {
		return Preset{}, err
	}
	// Check the version first. Otherwise a file from a newer release would get a misleading error about an unknown key.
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
	fields   []textfile.Field // the scene and parameter fields, with Key spelled as in the patch
	children []*scope
}

func newScope(parent *scope) *scope {
	s := &scope{patch: loopcore.Patch{}}
	if parent != nil {
		parent.children = append(parent.children, s)
	}
	return s
}

// setting reads one setting, or the params table. others lists the other keys that are valid here, so that
// the error for a typo can suggest them.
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

// checkGames checks the scene and the parameters of this scope, and of the pages and lanes inside it.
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
				return f.Errorf("%w%s", err, misplacedSettingHint(f.Raw))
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

// misplacedSettingHint returns a hint if an unknown parameter is really a setting. That is a common mistake: TOML
// counts a line added at the end of the file as part of the last table.
func misplacedSettingHint(name string) string {
	if key, err := loopcore.LookupKey(name); err == nil {
		return "; to set " + key.Name + ", move this line above [params]"
	}
	return ""
}
