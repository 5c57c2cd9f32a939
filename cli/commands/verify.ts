import { Command } from 'commander';

export const command: Command = new Command('verify')
  .argument('<collection>', "The collection's folder")
  .action(async (dir: string) => {
    const { verifyCollection } = await import('../../shared/collection/checks/verify.ts');
    const { FileObjects } = await import('../../shared/storage/local/file-objects.ts');
    const isUnfinished = async (): Promise<boolean> =>
      (await import('../../shared/hosts/local/local-stop.ts')).hasUnfinishedCrawl(dir);
    let problems = 0;
    for await (const problem of verifyCollection(dir, new FileObjects(dir), isUnfinished)) {
      console.log(problem);
      problems++;
    }
    if (problems > 0) throw new Error(`${dir} has ${problems} ${problems === 1 ? 'problem' : 'problems'}.`);
    console.log(`${dir} is sound: its files, sort orders, cross-references and WARC records all agree.`);
  });
