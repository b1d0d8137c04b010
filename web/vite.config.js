// The build is committed and embedded, so that installing Mutineer needs no Node.
export default {
  logLevel: "warn",
  build: {
    outDir: "../crates/server/app",
    emptyOutDir: true,
    modulePreload: false,
    license: { fileName: "licences.txt" },
    rolldownOptions: {
      output: {
        entryFileNames: "app.js",
        assetFileNames: "app[extname]",
        postBanner: "/* Generated from web/ by `npm run build`. For the libraries in it, see licences.txt. */",
      },
    },
  },
};
