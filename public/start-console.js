import start from "./console.js";

await start();
