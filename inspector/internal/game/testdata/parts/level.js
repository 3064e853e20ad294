// This stands for a part of a game that is loaded apart.
window.level = "first level";
