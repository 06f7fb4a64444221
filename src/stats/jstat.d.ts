declare module 'jstat' {
  const jStat: { studentt: { inv(chance: number, freedom: number): number } };
  export default jStat;
}
