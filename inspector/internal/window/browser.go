package window

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/folders"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// browser is the file browser inside a dialog. It has nothing to do with web browsers.
type browser struct {
	folder string
	// wanted reports whether a file is listed. If showsAll is set, every file is listed.
	wanted   func(name string) bool
	showsAll bool

	listing folders.Listing
	reading session.Job[folders.Listing]
}

// clickedEntry is a file or a folder that was clicked.
type clickedEntry struct {
	path              string
	isFolder, isTwice bool
}

// goTo reads the folder in the background, as it may be on a slow disk.
func (b *browser) goTo(folder string) {
	b.folder = folder
	b.listing = folders.Listing{}
	b.reading.Start(func(ctx context.Context) folders.Listing { return folders.List(ctx, folder) })
}

func (b *browser) draw(r ui.Rect, chosen string) (picked clickedEntry, ok bool) {
	if listing, isRead := b.reading.Take(); isRead {
		b.listing = listing
	}
	if folder := b.drawBar(r.CutTop(ui.ControlHeight)); folder != "" {
		picked, ok = clickedEntry{path: folder, isFolder: true}, true
	}
	r.CutTop(ui.Tight)
	ui.Fill(r, ui.Well(), ui.ControlRadius)
	entries := slices.DeleteFunc(slices.Clone(b.listing.Entries), func(e folders.Entry) bool {
		return !e.IsFolder && !b.showsAll && !b.wanted(e.Name)
	})
	switch {
	case b.listing.Err != nil:
		ui.Empty(r, b.listing.Err.Error())
	case len(entries) == 0 && !b.reading.Running():
		ui.Empty(r, "There is no folder here, and no file of this kind.")
	default:
		// Each folder has a scroll position of its own.
		imgui.PushIDStr(b.folder)
		ui.Scroll("entries", r, func() {
			if entry, isPicked := b.drawEntries(entries, chosen); isPicked {
				picked, ok = entry, true
			}
		})
		imgui.PopID()
	}
	if ok && picked.isFolder {
		b.goTo(picked.path)
	}
	return picked, ok
}

// drawBar draws the Up and Home buttons and the folder's path. It returns the folder that the user asked for, or "".
func (b *browser) drawBar(r ui.Rect) (folder string) {
	up := ui.Button{Label: "Up", Hint: "The folder that holds this one", Icon: ui.Up, Kind: ui.Quiet}
	if up.DrawIn(r.CutLeft(up.Width())) {
		folder = filepath.Dir(b.folder)
	}
	if home := (ui.Button{Label: "Home", Hint: "Your home folder", Kind: ui.Quiet}); home.DrawIn(r.CutLeft(home.Width())) {
		folder, _ = os.UserHomeDir()
	}
	all := ui.Button{Label: "All files", Hint: "List files of every kind", Kind: ui.Chip, On: b.showsAll}
	if all.DrawIn(r.CutRight(all.Width()).Centered(ui.RowHeight)) {
		b.showsAll = !b.showsAll
	}
	r = r.Inset(ui.Gap, 0)
	shown := b.folder
	if ui.Small.Width(shown) > r.Width {
		shown = filepath.Join("…", shortName(b.folder))
	}
	ui.Small.WriteIn(r, ui.Left, shown, ui.Muted)
	return folder
}

func (b *browser) drawEntries(entries []folders.Entry, chosen string) (picked clickedEntry, ok bool) {
	list := ui.Reserve(float64(len(entries)) * ui.RowHeight)
	// Draw only the visible rows, so that a large folder is as fast as a small one.
	first := max(int(-list.Y/ui.RowHeight), 0)
	end := min(int((ui.Screen().Height-list.Y)/ui.RowHeight)+1, len(entries))
	for i := first; i < end; i++ {
		e := entries[i]
		path := filepath.Join(b.folder, e.Name)
		row := ui.Rect{X: list.X, Y: list.Y + float64(i)*ui.RowHeight, Width: list.Width, Height: ui.RowHeight}
		icon, color := ui.Folder, ui.Accent
		facts := ""
		if !e.IsFolder {
			icon, color = ui.File, ui.Muted
			facts = readable.Bytes(e.Bytes) + "    " + e.Changed.Format("2006-01-02 15:04")
		}
		clicked, isTwice := listRow(row, "file: "+e.Name, e.Name, facts, icon, color, path == chosen)
		// Ignore a folder under the second click of a double click. The first click has already opened a folder, so another
		// entry is now under the pointer.
		if clicked && (!e.IsFolder || !isTwice) {
			picked, ok = clickedEntry{path: path, isFolder: e.IsFolder, isTwice: isTwice}, true
		}
	}
	if b.listing.IsCut {
		ui.MoveTo(ui.Rect{X: list.X, Y: list.Bottom()})
		ui.Small.Paragraph("This folder has more entries than can be listed. Type the name of yours.", ui.Muted)
	}
	return picked, ok
}

// listRow draws one row of a list of files. isTwice is set for a double click.
func listRow(r ui.Rect, name, text, facts string, icon ui.Icon, iconColor loopcore.Color, isChosen bool) (clicked, isTwice bool) {
	clicked, hovered := ui.Clickable(name, r)
	ui.PaintRow(r, isChosen, hovered)
	r = r.Inset(ui.Tight, 0)
	icon.Draw(r.CutLeft(ui.IconSize), iconColor)
	r.CutLeft(ui.Gap)
	if factsWidth := ui.Small.Width(facts) + ui.Gap; r.Width > 2*factsWidth {
		ui.Small.WriteIn(r.CutRight(factsWidth), ui.Right, facts, ui.Muted)
	}
	ui.Body.WriteIn(r, ui.Left, text, ui.Ink)
	return clicked, imgui.CurrentIO().MouseClickedLastCount()[imgui.MouseButtonLeft] > 1
}
