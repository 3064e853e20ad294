import { defineConfig } from 'vite';

// A relative base lets the dist folder be served from any path.
export default defineConfig({ base: './' });
