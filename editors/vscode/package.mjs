// Builds the .vsix for one platform: npm run package -- [--server FILE] [--target linux-x64] [--out FILE]
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const { values } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
  },
});
const executable = values.target.startsWith("win32") ? "clinit-lint.exe" : "clinit-lint";
if (values.server === undefined) {
  execFileSync("cargo", ["build", "--release", "--locked", "--target-dir", "target"], {
    cwd: "../..",
    stdio: "inherit",
  });
}
rmSync("server", { recursive: true, force: true });
mkdirSync("server");
copyFileSync(values.server ?? `../../target/release/${executable}`, `server/${executable}`);
chmodSync(`server/${executable}`, 0o755);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(`../../${licence}`, `server/${licence}`);
}
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "out/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await createVSIX({
  target: values.target,
  packagePath: values.out,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
