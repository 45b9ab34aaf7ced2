// Tells the platform that dynamic registration is over, so that it closes this page and lists the tool.
(window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
