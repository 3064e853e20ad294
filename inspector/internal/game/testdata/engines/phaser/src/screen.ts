export const WIDTH = 480;
export const HEIGHT = 270;
