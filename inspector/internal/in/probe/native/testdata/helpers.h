// The drawing helpers of callers_game.c. They are compiled into it, or else as a library.

void open_screen(void);
void show_frame(void);
void draw_box(float x, float y);
// It draws through draw_box.
void draw_sprite(float x, float y);
