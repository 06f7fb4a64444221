// No command, but a program that `ab` starts beside itself. It lies here to become a script of the package.
import { standBy } from '../../experiment/janitor.ts';

await standBy(process.argv[2]);
