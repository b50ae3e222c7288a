// Runs before every page of every test. Whatever answers a click must be within the keyboard's reach.
{
  const FOCUSABLE = "button, a[href], input, select, textarea, summary, dialog, [tabindex]";
  const addEventListener = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "click" && this instanceof Element) {
      // A container may listen for the controls in it, which it gets only after this call.
      setTimeout(() => {
        if (this.isConnected && !this.matches(FOCUSABLE) && !this.querySelector(FOCUSABLE)) {
          console.error(`only a pointer can use ${this.outerHTML.slice(0, 120)}`);
        }
      }, 200);
    }
    return addEventListener.call(this, type, ...rest);
  };
}
