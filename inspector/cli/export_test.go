package cli

// RootCommand lets a test list every command and flag, the hidden ones too.
var RootCommand = rootCommand
