export default {
  seats: 3,
  steps: [
    { text: "Pick a stone, and take it.", at: ".generic-offers", until: "take" },
    { text: "The heap is shrinking.", when: ({ view }) => view.heap < 15 },
  ],
};
