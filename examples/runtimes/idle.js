console.log("READY");
setInterval(() => {}, 3600 * 1000);
