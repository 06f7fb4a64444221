/** What a hook had in the session and may lack in replay. The report prints these, so none holds a path. */
export const NOT_GIVEN = {
  clock: "The clock was today's. On Linux, install libfaketime to give hooks the recorded time.",
  dates: "The clock was today's for calls that the log does not date.",
  fileTimes: "Some files that the hook wrote have today's date.",
  transcript: 'A transcript could not be read again, so the hook saw only part of it.',
  filler: 'Files whose text was not recorded were filler of the recorded size.',
  edited: 'Some edited files were filler or absent, because their new text was not recorded.',
  outside: 'Files outside the project and the home folder were shown under a scratch path.',
  temporary: 'The project was shown under the temp folder, which some guards treat as safe.',
  git: "The project's git repository was not there.",
  userFolder: "Your own Claude Code folder was not copied, so the hook's settings and state there were missing.",
  projectFolder: "No project's .claude folder was found to copy. Run from the project, or pass --project-file.",
  projectFile: "Some of the project's files could not be copied.",
  network: "The hook's code speaks of the network, and the sandbox has none. If it decides by that, pass --no-sandbox.",
  credentials: 'Credentials in the env of your settings were withheld. Only --env passes one on.',
  nextTurn: 'The hook would have made the model go on after it stopped. What the model would then do is not known.',
} as const;
