/** The files of a drop, with all that lies in its folders. */

import type { Source } from "./jobs.js";

async function filesUnder(entry: FileSystemEntry): Promise<Source["files"]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Source["files"] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const child of batch) files.push(...(await filesUnder(child)));
  }
}

export async function droppedFiles(transfer: DataTransfer): Promise<Source["files"]> {
  const each = [...transfer.items].map(async (item): Promise<Source["files"]> => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) return filesUnder(entry);
    return file ? [[file.name, file]] : [];
  });
  const files = (await Promise.all(each)).flat();
  // A folder that is dropped alone is where its files are named from.
  const isOneFolder = each.length === 1 && files.every(([path]) => path.includes("/"));
  return isOneFolder ? files.map(([path, file]) => [path.slice(path.indexOf("/") + 1), file]) : files;
}
