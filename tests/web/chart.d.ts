/** The dashboard loads Chart.js as a plain script, and Debian ships no types for it. */
declare const Chart: any;
