// vendor/dagre.min.js defines this global.
declare const dagre: typeof import("@dagrejs/dagre");
