export default { worker: { format: "es" }, build: { chunkSizeWarningLimit: 1000 } };
