package classroom

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/loopcore"
)

// longestAddress is several times the length of an address with every setting changed.
const longestAddress = 2000

// address is what follows the # in a link, as in "lesson-06/3?step=1/100". Teachers save such links, so the format
// must not change.
type address struct {
	lesson   string
	page     int // It counts from 0 here, and from 1 in the text.
	settings loopcore.Patch
}

func parseAddress(text string) (a address, err error) {
	if len(text) > longestAddress {
		return a, fmt.Errorf("the address has over %d letters", longestAddress)
	}
	place, query, _ := strings.Cut(text, "?")
	name, page, _ := strings.Cut(place, "/")
	if a.lesson, err = url.PathUnescape(name); err != nil {
		return a, fmt.Errorf("the address is damaged: %w", err)
	}
	if page != "" {
		number, err := strconv.Atoi(page)
		if err != nil || number < 1 {
			return a, fmt.Errorf("%.20q is not the number of a page", page)
		}
		a.page = number - 1
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return a, fmt.Errorf("the address is damaged: %w", err)
	}
	a.settings = loopcore.Patch{}
	for key := range values {
		a.settings[loopcore.NormalName(key)] = values.Get(key)
	}
	return a, nil
}

func (a address) String() string {
	text := url.PathEscape(a.lesson)
	if a.lesson != catalog.Sandbox {
		text += "/" + strconv.Itoa(a.page+1)
	}
	if len(a.settings) == 0 {
		return text
	}
	values := url.Values{}
	for key, value := range a.settings {
		values.Set(key, value)
	}
	// A slash needs no escape here, and a step such as 1/60 reads better with it.
	return text + "?" + strings.ReplaceAll(values.Encode(), "%2F", "/")
}
